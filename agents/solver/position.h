#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "env/game/game.h"

// The solver counts gain: the mover's captures minus the opponent's, from here to the end. That
// depends only on the hands and on the sides that face empty cells.
namespace boxilies::solving {

// A State without the stones on the board, which one Board holds for the whole search.
struct Position {
  Bits empty = 0;
  Bits mine = 0;
  Bits theirs = 0;
  Bits my_hand = 0;
  Bits their_hand = 0;
  int seat = 0;

  Position after(int slot, int cell, Bits captured) const {
    return {empty ^ bit(cell), theirs ^ captured,   mine | captured | bit(cell),
            their_hand,        my_hand ^ bit(slot), 1 - seat};
  }
};

// A move that makes `captured` falls short of `target` just if the opponent then gains this much.
constexpr int target_to_refute(int target, Bits captured) { return count(captured) - target + 1; }

// Sides are bytes, as in Stone::bytes(), and a set of sides is the top bit of each.
inline constexpr std::uint32_t kEachSide = 0x01010101;
inline constexpr std::uint32_t kTopBits = 0x80808080;

constexpr std::uint32_t sides_with_at_least(std::uint32_t stone, std::uint32_t arrows) {
  return ((stone | kTopBits) - arrows) & kTopBits;
}
constexpr std::uint32_t arrows_on(std::uint32_t sides) { return sides - (sides >> 7); }

// The arrows that each seat must beat from each cell. Only a relaxed move makes them differ by
// seat. A side counts only while a stone lies there, so a move need never be taken back.
class Board {
 public:
  explicit Board(const Game& game);

  // As a set, which is empty towards a rim or a hole.
  Bits neighbour(int cell, int side) const { return neighbours_on_[cell][bit(side)]; }
  Bits neighbours(int cell) const { return neighbours_on_[cell].back(); }
  Bits neighbours_on(int cell, std::uint32_t sides) const {
    return neighbours_on_[cell][(sides * 0x00204081U) >> 28];  // Gathers the four top bits.
  }
  std::uint32_t sides_towards(int cell, Bits cells) const {
    std::uint32_t sides = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      sides |= static_cast<std::uint32_t>((neighbour(cell, side) & cells) != 0) << (8 * side + 7);
    }
    return sides;
  }
  std::uint32_t facing(int seat, int cell) const {
    return static_cast<std::uint32_t>(facing_[cell] >> (32 * seat));
  }

  // The neighbours whose facing side `stone` beats, if they hold a stone.
  Bits beaten_by(int seat, std::uint32_t stone, int cell) const {
    return neighbours_on(cell, kTopBits ^ sides_with_at_least(facing(seat, cell), stone));
  }

  void place(std::uint32_t stone, int cell) { place(0, stone, stone, cell); }
  // A stone that shows `seat` its `own` arrows, and the opponent the `other` ones.
  void place(int seat, std::uint32_t own, std::uint32_t other, int cell) {
    const std::uint64_t by_seat =
        std::rotl(std::rotl(own, 16) | std::uint64_t{std::rotl(other, 16)} << 32, 32 * seat);
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const std::uint64_t mask = std::uint64_t{0xff000000ff} << (8 * opposite(side));
      std::uint64_t& shown = facing_[faced_[cell][side]];
      shown = (shown & ~mask) | (by_seat & mask);
    }
  }

 private:
  std::array<std::array<Bits, 1 << kSides>, kMaxCells> neighbours_on_{};
  // Arrows that point off the board go to a spare last row.
  std::array<std::array<std::uint8_t, kSides>, kMaxCells> faced_{};
  std::array<std::uint64_t, kMaxCells + 1> facing_{};
};

// One player's stones.
class Stones {
 public:
  struct Slot {
    Bits equal_before = 0;  // Lower slots with the same stone.
    int strongest = 0;      // The most arrows on one side.
    int arrows = 0;         // On all sides.
    int turn_count = 0;
    std::array<std::uint8_t, kSides> turns{};
    std::array<std::uint32_t, kSides> bytes{};  // Stone::bytes() after each of `turns`.
  };

  // For a game with fixed stones.
  Stones(const Game& game, int seat);

  const Slot& operator[](int slot) const { return slots_[slot]; }
  // Without the stones that equal one in a lower slot.
  Bits distinct(Bits hand) const {
    Bits kept = hand;
    for (const int slot : Members(hand & repeats_)) {
      if ((slots_[slot].equal_before & hand) != 0) kept ^= bit(slot);
    }
    return kept;
  }
  // The slots whose stone can beat a side of `stone`.
  Bits beating(std::uint32_t stone) const {
    Bits slots = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      slots |= beating_[side][stone >> (8 * side) & kMaxArrows];
    }
    return slots;
  }
  // A side with this many arrows is safe from the whole hand.
  int strongest(Bits hand) const {
    int most = 0;
    for (const int slot : Members(hand)) most = std::max(most, slots_[slot].strongest);
    return most;
  }

 private:
  std::array<Slot, kMaxHand> slots_{};
  std::array<std::array<Bits, kMaxArrows + 1>, kSides> beating_{};
  Bits repeats_ = 0;  // The slots with an equal stone before them.
};

// The stones on the board that may still change hands.
struct Frontier {
  Frontier(const Board& board, const std::array<Stones, 2>& stones, const Position& position);

  // The most arrows on a side in each hand, in every byte.
  std::uint32_t my_strongest;
  std::uint32_t their_strongest;
  // What the mover, and then the opponent, can beat from some cell, and from more than one.
  std::array<Bits, 2> beaten{};
  std::array<Bits, 2> beaten_twice{};
  Bits open = 0;        // Stones that their owner's opponent can capture.
  Bits open_twice = 0;  // Those of them that can be beaten from more than one cell.
  int least_gain = 0;
  int most_gain = 0;
};

}  // namespace boxilies::solving
