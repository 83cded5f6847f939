#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "env/game/game.h"

namespace boxilies {

enum class StoneKind : std::uint8_t { kStandard, kOfficial, kFree };
inline constexpr std::array kStoneKindWords = {"standard", "official", "free"};

// A game with fixed stones in a few bytes, without its stones' names. Making one allocates nothing.
struct PackedGame {
  // A game that deals its stones gets those of `deal`.
  explicit PackedGame(const Game& game, std::uint32_t deal = 0);
  PackedGame() = default;
  // Throws InputError.
  Game unpack() const;

  Bits open_cells() const { return lowest_bits(columns * rows) & ~holes; }
  std::span<const Stone> hand(int seat) const { return {stones[seat].data(), hand_sizes[seat]}; }
  // Standard ones may be turned and mirrored, each in its own way.
  StoneKind stone_kind() const;
  // Mirrored first and then turned clockwise, with all its stones, which keep their slots.
  PackedGame image(bool mirrors, int turns) const;
  // Without the outer rows and columns that are all holes.
  PackedGame trimmed() const;
  // A hash that is the same for all images, trimmed or not, and for any order of a hand's stones
  // and any turn of one that the rules allow.
  std::uint64_t key() const;

  bool operator==(const PackedGame&) const = default;

  Bits holes = 0;
  std::array<std::array<Stone, kMaxHand>, 2> stones{};
  std::array<std::uint16_t, 2> hand_sizes{};
  std::uint16_t columns = 0;
  std::uint16_t rows = 0;
  std::uint16_t rotation = 0;
  std::uint16_t scoring = 0;
};
static_assert(std::has_unique_object_representations_v<PackedGame>);

// Where PackedGame::image() takes a cell.
int image_of_cell(int cell, int rows, int columns, bool mirrors, int turns);

}  // namespace boxilies
