#pragma once

#include <algorithm>
#include <array>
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

// The arrows that point at each cell. A side counts only while a stone lies there, so a move need
// never be taken back.
class Board {
 public:
  explicit Board(const Game& game);

  // As a set, which is empty towards a rim or a hole.
  Bits neighbour(int cell, int side) const { return neighbour_[cell][side]; }
  Bits neighbours(int cell) const { return neighbours_[cell]; }
  int facing(int cell, int side) const { return facing_[cell][side]; }

  // The neighbours whose facing side `stone` beats, if they hold a stone.
  Bits beaten_by(Stone stone, int cell) const {
    Bits beaten = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      beaten |= neighbour(cell, side) & -static_cast<Bits>(stone.arrows(side) > facing(cell, side));
    }
    return beaten;
  }

  void place(Stone stone, int cell) {
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      facing_[faced_[cell][side]][opposite(side)] = static_cast<std::uint8_t>(stone.arrows(side));
    }
  }

 private:
  template <typename T>
  using BySide = std::array<T, kSides>;

  std::array<BySide<Bits>, kMaxCells> neighbour_{};
  std::array<Bits, kMaxCells> neighbours_{};
  // Arrows that point off the board go to a spare last row.
  std::array<BySide<std::uint8_t>, kMaxCells> faced_{};
  std::array<BySide<std::uint8_t>, kMaxCells + 1> facing_{};
};

// One player's stones.
class Stones {
 public:
  struct Slot {
    Stone stone;
    Bits equal_before = 0;  // Lower slots with the same stone.
    int strongest = 0;      // The most arrows on one side.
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
  // A side with this many arrows is safe from the whole hand.
  int strongest(Bits hand) const {
    int most = 0;
    for (const int slot : Members(hand)) most = std::max(most, slots_[slot].strongest);
    return most;
  }

 private:
  std::array<Slot, kMaxHand> slots_{};
  Bits repeats_ = 0;  // The slots with an equal stone before them.
};

// The stones on the board that may still change hands.
struct Frontier {
  Frontier(const Board& board, const std::array<Stones, 2>& stones, const Position& position);

  int their_strongest;
  int strongest;        // Of both hands. Sides with at least this many arrows are all alike.
  Bits open_twice = 0;  // Stones that can be captured from more than one cell.
  int least_gain = 0;
  int most_gain = 0;
};

}  // namespace boxilies::solving
