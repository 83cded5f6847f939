#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "agents/ops/row_ops.h"
#include "env/game/game.h"

namespace boxilies::conv {

// No feature holds a number of arrows. A side is told by the share of a hand that beats it, so
// stones with 2 arrows and cards with 10 look alike where they play alike. Nor does one hold a
// direction or a slot, so a position and its mirror images and turns have the same features.

// 0: none; 1: just one; 2 to 5: up to a quarter, a half, three quarters, or more; 6: all.
inline constexpr int kShares = 7;
constexpr int share_of(int part, int whole) {
  const int quarters = static_cast<int>(4 * part > whole) + static_cast<int>(2 * part > whole) +
                       static_cast<int>(4 * part > 3 * whole);
  const int some = part == 1 ? 1 : 2 + quarters;
  const int any = part == whole ? kShares - 1 : some;
  return part == 0 ? 0 : any;
}

// A node is an empty cell, or a stone that can still be captured. Any other stone is as good as the
// rim. These are the rows of the nodes' embedding; `player` is 0 for the mover.
namespace node_row {
inline constexpr int kNothing = 0;
// Of an empty cell. The shares of each hand that can show a side there that nothing beats.
constexpr int facing_empty(int mine, int theirs) { return 1 + mine * kShares + theirs; }
// The share that beats the stone there; whether its owner's hand could, if it were captured from
// another side; and whether each could take it from another side.
constexpr int facing_stone(int owner, int share, bool by_owner, bool elsewhere,
                           bool elsewhere_by_owner) {
  return facing_empty(kShares, 0) + (owner * kShares + share) * 8 + (by_owner ? 4 : 0) +
         (elsewhere ? 2 : 0) + (elsewhere_by_owner ? 1 : 0);
}
// Of a stone, for a side that faces an empty cell.
constexpr int exposed(int owner, int share, int owners_share) {
  return facing_stone(2, 0, false, false, false) + (owner * kShares + share) * kShares +
         owners_share;
}
enum Neighbour : std::uint8_t { kRim, kEmpty, kMine, kTheirs };
inline constexpr int kShapes = 55;
// `neighbours` has two bits for each side.
int shape(int neighbours);
// The empty cells that are connected with it: above 8, only their parity.
constexpr int region(int size) {
  return exposed(2, 0, 0) + kShapes + (size <= 8 ? size - 1 : 8 + size % 2);
}
// What a player can do here: with any move (0), with one that shows no side that can be beaten
// (1), and with one that shows none that most stones beat (2). `level` is 0 without such a move,
// else 1 more than the most that one captures, up to 4. `share` is of the stones that have one, or
// for any move, of those that capture.
inline constexpr int kSafetyGrades = 3;
inline constexpr int kLevels = 5;
constexpr int moves(int player, int safety, int level, int share) {
  return region(1) + 10 + ((player * kSafetyGrades + safety) * kLevels + level) * kShares + share;
}
inline constexpr int kCount = moves(2, 0, 0, 0);
}  // namespace node_row
inline constexpr int kNodeFeatures = kSides + 2 + 2 * node_row::kSafetyGrades;

// Of a kind of stone in a hand, against the other hand.
namespace stone_row {
// The share of the other's stones that beat this side, and of the sides they can show that it
// beats.
constexpr int side(int beaten_by, int beats) { return beaten_by * kShares + beats; }
// The first of those shares, for two opposite sides.
constexpr int axis(int one, int other) {
  return side(kShares, 0) + (one < other ? one * kShares + other : other * kShares + one);
}
constexpr int copies(int number) { return side(2 * kShares, 0) + (number < 4 ? number : 4) - 1; }
// Whether it is the only stone of its hand that beats some side on the board.
constexpr int needed(bool is_needed) { return copies(4) + (is_needed ? 2 : 1); }
inline constexpr int kCount = needed(true) + 1;
}  // namespace stone_row
inline constexpr int kStoneFeatures = kSides + 4;

namespace position_row {
constexpr int empties(int number) {
  return number < 16 ? number : 12 + number / 8 * 2 + number % 2;
}
// The stones that a player will never have to place.
constexpr int spare(int player, int stones) {
  return empties(kMaxCells) + 1 + player * 5 + (stones < 3 ? stones : 3) + (stones > 6 ? 1 : 0);
}
constexpr int rotation(Rotation rule) { return spare(2, 0) + static_cast<int>(rule); }
constexpr int odd_regions(int number) {
  return rotation(Rotation::kNone) + 1 + (number < 5 ? number : 4 + number % 2);
}
inline constexpr int kLargestLead = 12;
constexpr int lead(int margin) {
  return odd_regions(5) + 1 + kLargestLead + std::clamp(margin, -kLargestLead, kLargestLead);
}
inline constexpr int kCount = lead(kLargestLead) + 1;
}  // namespace position_row
inline constexpr int kPositionFeatures = 6;

class HandTable;

// Positions of any games, with their nodes and stones packed into one list each: there is no
// padding, and a late position costs little.
struct Batch {
  // What it takes to read a position's outputs.
  struct Position {
    const Game* game;
    Bits empty;
    int lead;  // The final margin if nothing more is captured.
    std::array<std::uint8_t, kMaxCells> node_of_cell;  // Counted from its first node,
    std::array<std::uint8_t, kMaxHand> stone_of_slot;  // and from the mover's first stone.
    // The share of the opponent's hand that beats so many arrows in each direction.
    std::array<std::array<std::uint8_t, kMaxArrows + 1>, kSides> beaten_by;
  };
  // By side. An empty cell is linked with each node beside it.
  using Links = std::array<std::int32_t, kMostLinks>;
  static constexpr std::int32_t kNoNode = -1;

  int size() const { return static_cast<int>(positions.size()); }
  int nodes() const { return node_starts.back(); }
  int stones() const { return stone_starts.back(); }
  // Of the positions from `first` on: their nodes, and both of their hands.
  Groups node_groups(int first = 0) const { return {&node_starts[first], size() - first}; }
  Groups hand_groups(int first = 0) const {
    return {&stone_starts[std::size_t{2} * first], 2 * (size() - first), copies.data()};
  }
  void clear();
  // `game` must outlive the batch's use.
  void add(const Game& game, const State& state);
  // The same with the tables of the mover's hand and the other.
  void add(const Game& game, const State& state, const HandTable& mine, const HandTable& theirs);

  std::vector<Position> positions;
  std::vector<std::int32_t> position_features;
  std::vector<std::int32_t> node_starts = {0};  // For each position, and the end.
  std::vector<std::int32_t> node_features;
  std::vector<Links> links;
  std::vector<std::int32_t> stone_starts = {0};  // For each hand, the mover's first, and the end.
  std::vector<std::int32_t> stone_features;
  std::vector<float> copies;  // Of each stone.
};

}  // namespace boxilies::conv
