#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstddef>

#include "agents/solver/position.h"

namespace boxilies::solving {

// The last two moves in closed form, for hands of up to `kSlots` stones. It tries all of a hand's
// stones in all their turns at once, as sets of options: bit `turns * kSlots + slot`.
template <int kSlots>
class Ending {
 public:
  // For a game with fixed stones.
  explicit Ending(const Game& game) {
    for (int seat = 0; seat < 2; ++seat) {
      for (int slot = 0; slot < game.hand_size(seat); ++slot) {
        for (const int turns : Members(allowed_turns(game.spec().rotation))) {
          add_option(seat, turns * kSlots + slot, game.stone(seat, slot, 0).turned(turns));
        }
      }
    }
  }

  // The most of `victims` that a stone of `hand` captures from `cell`.
  int most_captures(const Board& board, int seat, Bits hand, int cell, Bits victims) const {
    return best_attack(board, seat, options_of(hand), cell, victims).captures;
  }

  // Whether the mover gains at least `target`, with two cells left.
  bool gains(const Board& board, const Position& position, int target) const {
    const int first = std::countr_zero(position.empty);
    const int second = std::countr_zero(position.empty ^ bit(first));
    return gains_on(board, position, first, second, target) ||
           gains_on(board, position, second, first, target);
  }

 private:
  using Options = std::bitset<std::size_t{kSides} * kSlots>;

  struct Attack {
    int captures;
    Options options;  // Those that capture so many.
  };

  static Options options_of(Bits hand) {
    const Options two_turns = Options(hand) | Options(hand) << kSlots;
    return two_turns | two_turns << (std::size_t{2} * kSlots);
  }

  void add_option(int seat, int option, Stone stone) {
    for (int side = 0; side < kSides; ++side) {
      for (int fewer = 0; fewer < stone.arrows(side); ++fewer)
        beats_[seat][side][fewer].set(option);
    }
  }

  [[gnu::always_inline]] Attack best_attack(const Board& board, int seat, const Options& among,
                                            int cell, Bits victims) const {
    const auto capturing = [&](int side) {
      // Nothing beats kMaxArrows, which spares a branch.
      const int spared = -static_cast<int>((board.neighbour(cell, side) & victims) == 0);
      return beats_[seat][side][(board.facing(cell, side) | spared) & kMaxArrows] & among;
    };
    const Options north = capturing(kNorth);
    const Options east = capturing(kEast);
    const Options south = capturing(kSouth);
    const Options west = capturing(kWest);
    const std::array<Options, kSides + 1> at_least = {
        among, north | east | south | west,
        (north & east) | (south & west) | ((north | east) & (south | west)),
        (north & east & (south | west)) | (south & west & (north | east)),
        north & east & south & west};
    const int captures = static_cast<int>(at_least[1].any()) + static_cast<int>(at_least[2].any()) +
                         static_cast<int>(at_least[3].any()) + static_cast<int>(at_least[4].any());
    return {captures, at_least[captures]};
  }

  // The mover fills `cell` and the opponent `last`.
  bool gains_on(const Board& board, const Position& position, int cell, int last,
                int target) const {
    const int me = position.seat;
    const Attack mine = best_attack(board, me, options_of(position.my_hand), cell, position.theirs);
    if (mine.captures < target) return false;
    const Attack reply =
        best_attack(board, 1 - me, options_of(position.their_hand), last, position.mine);
    const int spare = mine.captures - reply.captures - target;
    if (spare < 0) return false;

    if (contains(board.neighbours(cell), last)) {
      if (spare > 0) return true;
      // Giving up a capture to win the duel between the two new stones would gain nothing.
      int side = 0;
      while (board.neighbour(cell, side) != bit(last)) ++side;
      for (int arrows = 0; (beats_[1 - me][opposite(side)][arrows] & reply.options).any();
           ++arrows) {
        if ((beats_[me][side][arrows] & mine.options).none()) return false;
      }
      return true;
    }
    const Bits shared = board.neighbours(cell) & board.neighbours(last) & position.theirs;
    return spare >= count(shared) || gains_around(board, position, cell, last, shared, target);
  }

  // The opponent may take back the `shared` stones, so it matters which of them are captured.
  bool gains_around(const Board& board, const Position& position, int cell, int last, Bits shared,
                    int target) const {
    const int me = position.seat;
    for (Bits taken = shared;; taken = (taken - 1) & shared) {
      const Attack taking = best_attack(board, me, options_of(position.my_hand), cell, taken);
      if (taking.captures == count(taken)) {
        const int others =
            best_attack(board, me, taking.options, cell, position.theirs ^ shared).captures;
        const int lost =
            most_captures(board, 1 - me, position.their_hand, last, position.mine | taken);
        if (taking.captures + others - lost >= target) return true;
      }
      if (taken == 0) return false;
    }
  }

  // By seat, side and a number of arrows: the options that have more there.
  std::array<std::array<std::array<Options, kMaxArrows + 1>, kSides>, 2> beats_{};
};

}  // namespace boxilies::solving
