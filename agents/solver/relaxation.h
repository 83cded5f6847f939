#pragma once

#include <array>
#include <cstdint>

#include "agents/solver/attacks.h"
#include "agents/solver/position.h"

// A relaxed move is no worse than any of several real ones, so to refute it refutes them all. It
// leaves the hand as it is, and its stone has on each side the most arrows of theirs against the
// opponent, and the fewest against the mover. Both are needed: a stone ends with the last player to
// beat one of its sides, so arrows that guard it also guard it for whoever captures it.
namespace boxilies::solving {

struct RelaxedMove {
  Bits captured = 0;
  std::uint32_t fewest = kMaxArrows * kEachSide;
  std::uint32_t most = 0;

  void cover(std::uint32_t stone) {
    fewest ^= (fewest ^ stone) & arrows_on(sides_with_at_least(fewest, stone));
    most ^= (most ^ stone) & arrows_on(sides_with_at_least(stone, most));
  }
  Position after(const Position& position, int cell) const {
    Position next = position.after(0, cell, captured);
    next.their_hand = position.my_hand;
    return next;
  }
};

// Together they stand for all the moves onto a cell. Mostly there is just one.
template <int kSlots>
class RelaxedMoves {
 public:
  RelaxedMoves(const Attacks<kSlots>& attacks, const Board& board, const Position& position,
               const Frontier& frontier, int cell)
      : attacks_(attacks) {
    const Bits victims =
        board.beaten_by(position.seat, frontier.my_strongest, cell) & position.theirs;
    const Bits contested = victims & frontier.open_twice;
    uncontested_ = victims ^ contested;
    for (Bits for_now = contested;; for_now = (for_now - 1) & contested) {
      Best taking = {0, attacks.options_of(position.my_hand)};
      if (for_now != 0) taking = attacks.best(board, taking.options, cell, for_now);
      if (taking.captures == count(for_now)) {
        const Best rest = attacks.best(board, taking.options, cell, uncontested_);
        add({for_now, rest.captures, rest.options});
      }
      if (for_now == 0) break;
    }
  }

  int size() const { return size_; }
  RelaxedMove operator[](int index) const {
    Group group = groups_[index];
    // Which stones it captures for good makes no difference.
    Bits spared = uncontested_;
    for (int i = 0; i < group.for_good; ++i) spared &= spared - 1;
    RelaxedMove move = {group.for_now | (uncontested_ ^ spared)};
    while (group.options.any()) {
      move.cover(attacks_.bytes(Attacks<kSlots>::take_one(group.options)));
    }
    return move;
  }

 private:
  using Best = typename Attacks<kSlots>::Best;
  struct Group {
    Bits for_now;  // Captured stones that may change hands again.
    int for_good;  // The number of its other captures.
    typename Attacks<kSlots>::Options options;

    // Holding a stone is worth at most one, and so is the safety of the new stone.
    int least_lead_over(const Group& other) const {
      return for_good - other.for_good - count(other.for_now & ~for_now);
    }
  };

  void add(const Group& group) {
    for (int i = 0; i < size_; ++i) {
      Group& kept = groups_[i];
      if (const int lead = kept.least_lead_over(group); lead >= 0) {
        if (lead == 0) kept.options |= group.options;
        return;
      }
      if (const int lead = group.least_lead_over(kept); lead >= 0) {
        kept = {group.for_now, group.for_good,
                lead == 0 ? kept.options | group.options : group.options};
        return;
      }
    }
    groups_[size_++] = group;
  }

  const Attacks<kSlots>& attacks_;
  Bits uncontested_;
  std::array<Group, 1 << kSides> groups_;
  int size_ = 0;
};

}  // namespace boxilies::solving
