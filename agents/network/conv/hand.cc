#include "agents/network/conv/hand.h"

#include <algorithm>

namespace boxilies::conv {

[[gnu::flatten]] HandTable::HandTable(const Game& game, const State& state, int player)
    : size_(count(state.hand_of(state.seat() ^ player))),
      turns_(allowed_turns(game.spec().rotation)),
      sides_mask_(kSides / count(turns_) - 1) {
  const int seat = state.seat() ^ player;
  for (const int slot : Members(state.hand_of(seat))) {
    const Stone stone = canonical(game.stone(seat, slot, state.deal), game.spec().rotation);
    stones_[kinds_] = stone;
    slots_[kinds_] = 0;
    int index = kinds_;
    for (int earlier = 0; earlier < kinds_; ++earlier) {
      index = stones_[earlier] == stone ? earlier : index;
    }
    slots_[index] |= bit(slot);
    kinds_ += static_cast<int>(index == kinds_);
  }
  int most = 0;
  for (int index = 0; index < kinds_; ++index) {
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      at_least_[side][stones_[index].arrows(side)] |= slots_[index];
      most = std::max(most, stones_[index].arrows(side));
    }
  }
  for (int arrows = most - 1; arrows >= 0; --arrows) {
#pragma GCC unroll 4
    for (auto& side : at_least_) side[arrows] |= side[arrows + 1];
  }

  const int sides = size_ * count(turns_);
  for (int side = 0; side <= sides_mask_; ++side) {
    reaching_[side].fill(0);
    beating_[side].fill(0);
    beaten_[side].fill(share_of(sides, sides));
    for (int arrows = 0; arrows <= most; ++arrows) {
      Bits slots = 0;
      int as_strong = 0;
      for (int unturned = side; unturned < kSides; unturned += sides_mask_ + 1) {
        slots |= at_least_[unturned][arrows];
        as_strong += count(at_least_[unturned][arrows]);
      }
      reaching_[side][arrows] = slots;
      beaten_[side][arrows] = share_of(sides - as_strong, sides);
      if (arrows == 0) continue;
      beating_[side][arrows - 1] = share_of(count(slots), size_);
      safe_[side] += static_cast<int>(slots != 0);
      sound_[side] += static_cast<int>(2 * count(slots) > size_);
    }
  }
}

[[gnu::flatten]] void HandTable::write_moves(
    int player, const std::array<BySide<int>, node_row::kSafetyGrades>& needs,
    std::int32_t* out) const {
  // For each grade of safety, the stones with such a move that captures at least 0, 1, 2 and 3.
  std::array<std::array<Bits, node_row::kLevels - 1>, node_row::kSafetyGrades> able{};
  for (const int turns : Members(turns_)) {
    const auto meeting = [&](int need, int side) {
      return at_least_[(side - turns) & (kSides - 1)][needs[need][side]];
    };
    const Bits north = meeting(0, kNorth);
    const Bits east = meeting(0, kEast);
    const Bits south = meeting(0, kSouth);
    const Bits west = meeting(0, kWest);
    const Bits one = north | east | south | west;
    const Bits two = (north & east) | (south & west) | ((north | east) & (south | west));
    const Bits three = (north & east & (south | west)) | (south & west & (north | east));
#pragma GCC unroll 3
    for (int safety = 0; safety < node_row::kSafetyGrades; ++safety) {
      const Bits careful = safety == 0 ? ~Bits{0}
                                       : meeting(safety, kNorth) & meeting(safety, kEast) &
                                             meeting(safety, kSouth) & meeting(safety, kWest);
      able[safety][0] |= careful;
      able[safety][1] |= careful & one;
      able[safety][2] |= careful & two;
      able[safety][3] |= careful & three;
    }
  }
#pragma GCC unroll 3
  for (int safety = 0; safety < node_row::kSafetyGrades; ++safety) {
    int level = 0;
#pragma GCC unroll 4
    for (const Bits slots : able[safety]) level += static_cast<int>(slots != 0);
    out[safety] = node_row::moves(player, safety, level,
                                  share_of(count(able[safety][safety == 0 ? 1 : 0]), size_));
  }
}

}  // namespace boxilies::conv
