#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "env/game/game.h"

namespace boxilies {

// The fixed shapes in which arrays show games. A board lies at its top left, and the cells beyond
// it are holes. A slot that a hand lacks is played.
struct Frame {
  int rows = 1;
  int columns = 1;
  int slots = 1;
  bool shows_rules = true;  // Only the frame of one game does without.

  static Frame of(const Game& game) { return {game.rows(), game.columns(), game.slots(), false}; }

  int cells() const { return rows * columns; }
  int action_count() const { return slots * kSides * cells(); }
  bool holds(const Frame& other) const {
    return other.rows <= rows && other.columns <= columns && other.slots <= slots;
  }
  Frame around(const Frame& other) const {
    return {std::max(rows, other.rows), std::max(columns, other.columns),
            std::max(slots, other.slots)};
  }
  std::string text() const {
    return std::to_string(rows) + " rows, " + std::to_string(columns) + " columns and " +
           std::to_string(slots) + " slots";
  }

  // From a cell of a board that is `width` wide, and back.
  int cell_of(int width, int cell) const {
    return width == columns ? cell : cell / width * columns + cell % width;
  }
  int board_cell_of(int width, int cell) const {
    return width == columns ? cell : cell / columns * width + cell % columns;
  }
  Bits cells_of(int width, Bits cells) const {
    if (width == columns) return cells;
    Bits spread = 0;
    for (int first = 0; cells != 0; first += columns, cells >>= width) {
      spread |= (cells & lowest_bits(width)) << first;
    }
    return spread;
  }

  int action_of(const Game& game, Move move) const {
    return (move.slot * kSides + move.turns) * cells() + cell_of(game.columns(), move.cell);
  }
  // For an action from 0 to action_count() - 1. Nothing if the game lacks its cell or its slot.
  std::optional<Move> move_of(const Game& game, int action) const {
    const int cell = action % cells();
    const int slot = action / cells() / kSides;
    if (cell / columns >= game.rows() || cell % columns >= game.columns() || slot >= game.slots()) {
      return std::nullopt;
    }
    return Move(slot, action / cells() % kSides, board_cell_of(game.columns(), cell));
  }

  bool operator==(const Frame&) const = default;
};

}  // namespace boxilies
