#pragma once

#include <array>
#include <cstdint>

#include "agents/network/conv/features.h"

namespace boxilies::conv {

// What the stones that one player still holds can show. Sets are of slots.
class HandTable {
 public:
  static constexpr int kNever = kMaxArrows + 1;
  template <typename T>
  using BySide = std::array<T, kSides>;

  HandTable(const Game& game, const State& state, int player);

  int size() const { return size_; }
  int kinds() const { return kinds_; }
  Stone kind(int index) const { return stones_[index]; }
  Bits slots_of(int index) const { return slots_[index]; }

  // Those that can be turned to show at least so many arrows towards `side`.
  Bits reaching(int side, int arrows) const { return reaching_[side & sides_mask_][arrows]; }
  // The share that beats a stone which shows so many arrows towards `side`.
  int beating(int side, int arrows) const { return beating(side)[arrows]; }
  const std::array<std::uint8_t, kNever>& beating(int side) const {
    return beating_[opposite(side) & sides_mask_];
  }
  // The share of the sides that these stones can show such a stone, which it beats.
  int beaten(int side, int arrows) const { return beaten_[opposite(side) & sides_mask_][arrows]; }
  // The fewest arrows towards `side` that none of these beats, and that at most half do.
  int safe_arrows(int side) const { return safe_[opposite(side) & sides_mask_]; }
  int sound_arrows(int side) const { return sound_[opposite(side) & sides_mask_]; }

  // The node_row::moves() of an empty cell, from the arrows that each side needs in order to
  // capture, to be safe and to be sound.
  void write_moves(int player, const std::array<BySide<int>, node_row::kSafetyGrades>& needs,
                   std::int32_t* out) const;

 private:
  int size_;
  Bits turns_;
  int sides_mask_;  // Directions that turns make alike share their tables.
  int kinds_ = 0;
  std::array<Stone, kMaxHand> stones_;
  std::array<Bits, kMaxHand> slots_;
  BySide<std::array<Bits, kNever + 1>> at_least_{};  // Unturned.
  BySide<std::array<Bits, kNever + 1>> reaching_;
  BySide<std::array<std::uint8_t, kNever>> beating_;
  BySide<std::array<std::uint8_t, kNever>> beaten_;
  BySide<int> safe_{};
  BySide<int> sound_{};
};

}  // namespace boxilies::conv
