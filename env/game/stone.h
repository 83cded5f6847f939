#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>

namespace boxilies {

inline constexpr int kNorth = 0;
inline constexpr int kEast = 1;
inline constexpr int kSouth = 2;
inline constexpr int kWest = 3;
inline constexpr int kSides = 4;
inline constexpr int kMaxArrows = 15;

constexpr int opposite(int side) { return side ^ 2; }

// The arrows on four sides, four bits each:   15..12 west | 11..8 south | 7..4 east | 3..0 north
class Stone {
 public:
  constexpr Stone() = default;
  constexpr Stone(int north, int east, int south, int west)
      : bits_(static_cast<std::uint16_t>(north | east << 4 | south << 8 | west << 12)) {}

  constexpr explicit Stone(std::array<int, kSides> sides)
      : Stone(sides[kNorth], sides[kEast], sides[kSouth], sides[kWest]) {}

  constexpr int arrows(int side) const { return (bits_ >> (4 * side)) & kMaxArrows; }
  constexpr std::array<int, kSides> sides() const {
    return {arrows(kNorth), arrows(kEast), arrows(kSouth), arrows(kWest)};
  }
  constexpr int total() const {
    return arrows(kNorth) + arrows(kEast) + arrows(kSouth) + arrows(kWest);
  }

  // Turned clockwise: after one quarter turn, the arrows that pointed north point east.
  constexpr Stone turned(int quarter_turns) const {
    Stone result;
    result.bits_ = std::rotl(bits_, 4 * quarter_turns);
    return result;
  }
  // With east and west exchanged.
  constexpr Stone mirrored() const {
    return {arrows(kNorth), arrows(kWest), arrows(kSouth), arrows(kEast)};
  }

  constexpr std::uint16_t bits() const { return bits_; }
  // One byte a side, north lowest, so that one subtraction compares all four sides.
  constexpr std::uint32_t bytes() const {
    const std::uint32_t halves = (bits_ | std::uint32_t{bits_} << 8) & 0x00ff00ffU;
    return (halves | halves << 4) & 0x0f0f0f0fU;
  }

  constexpr auto operator<=>(const Stone&) const = default;

 private:
  std::uint16_t bits_ = 0;
};

}  // namespace boxilies
