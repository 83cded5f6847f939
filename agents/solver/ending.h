#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <utility>

#include "agents/solver/attacks.h"
#include "agents/solver/position.h"

namespace boxilies::solving {

// The last moves, where nearly all of a search's positions are: two in closed form, and those
// before them without listing moves.
template <int kSlots>
class Ending {
 public:
  // For a game with fixed stones.
  explicit Ending(const Game& game) : attacks_{Attacker(game, 0), Attacker(game, 1)} {}

  const Attacks<kSlots>& attacks(int seat) const { return attacks_[seat]; }

  // The most that the mover, or the opponent if it were to move, captures from `cell`.
  [[gnu::always_inline]] auto my_best(const Board& board, const Position& position,
                                      int cell) const {
    const Attacker& me = attacks_[position.seat];
    return me.best(board, me.options_of(position.my_hand), cell, position.theirs);
  }
  [[gnu::always_inline]] int threat(const Board& board, const Position& position, int cell) const {
    return their_best(board, position, cell, position.mine).captures;
  }

  // Whether the mover gains at least `target`, with two cells left.
  bool gains_in_two(const Board& board, const Position& position, int target) const {
    const int one = std::countr_zero(position.empty);
    const int other = std::countr_zero(position.empty ^ bit(one));
    return gains_before_last(board, position, one, other, target) ||
           gains_before_last(board, position, other, one, target);
  }

  // The same with three. `distinct` is the mover's hand without repeated stones.
  bool gains_in_three(Board& board, const Position& position, Bits distinct, int target) const {
    struct Cell {
      int index;
      Best mine;
      int threat;
    };
    std::array<Cell, 3> cells;
    Bits rest = position.empty;
    for (Cell& cell : cells) {
      const int index = std::countr_zero(rest);
      rest &= rest - 1;
      cell = {index, my_best(board, position, index), threat(board, position, index)};
    }
    const auto priority = [&](int i) { return cells[i].mine.captures + cells[i].threat; };
    int first = priority(1) > priority(0) ? 1 : 0;
    first = priority(2) > priority(first) ? 2 : first;

    const Attacker& me = attacks_[position.seat];
    for (int i = first; i < first + 3; ++i) {
      const Cell& cell = cells[i % 3];
      const Cell& one = cells[(i + 1) % 3];
      const Cell& other = cells[(i + 2) % 3];
      // The opponent can carry out either threat. The last move then captures at most what it could
      // now, the opponent's new stone, and what that has just taken.
      const Bits around = board.neighbours(one.index);
      const int late = static_cast<int>(contains(around, other.index)) +
                       count(around & board.neighbours(other.index) & position.mine);
      const int needed =
          target - late +
          std::max(one.threat - other.mine.captures, other.threat - one.mine.captures);
      Options untried = me.options_of(distinct);
      for (Best next = cell.mine; next.captures >= needed && untried.any();
           next = me.best(board, untried, cell.index, position.theirs)) {
        if (any_gains(board, position, cell.index, next.options & untried, target)) return true;
        untried &= ~next.options;
      }
    }
    return false;
  }

  // Tries just one move, with four cells left. Where any move gains `target` this one nearly always
  // does, which saves listing them. `distinct` is the opponent's hand without repeated stones.
  bool guess_gains_in_four(Board& board, const Position& position, Bits distinct,
                           int target) const {
    int cell = 0;
    Options options;
    int most = INT_MIN;
    for (const int other : Members(position.empty)) {
      const Best mine = my_best(board, position, other);
      const int priority = 16 * mine.captures + 10 * threat(board, position, other) -
                           3 * count(board.neighbours(other) & position.empty);
      cell = priority > most ? other : cell;
      options = priority > most ? mine.options : options;
      most = std::max(most, priority);
    }
    const auto [next, refuting] = play(board, position, cell, Attacker::take_one(options), target);
    return !gains_in_three(board, next, distinct, refuting);
  }

 private:
  using Attacker = Attacks<kSlots>;
  using Options = typename Attacker::Options;
  using Best = typename Attacker::Best;

  [[gnu::always_inline]] Best their_best(const Board& board, const Position& position, int cell,
                                         Bits victims) const {
    const Attacker& they = attacks_[1 - position.seat];
    return they.best(board, they.options_of(position.their_hand), cell, victims);
  }

  // The position after `option` on `cell`, and what the opponent must then gain to deny `target`.
  [[gnu::always_inline]] std::pair<Position, int> play(Board& board, const Position& position,
                                                       int cell, int option, int target) const {
    const std::uint32_t stone = attacks_[position.seat].bytes(option);
    const Bits captured = board.beaten_by(position.seat, stone, cell) & position.theirs;
    board.place(stone, cell);
    return {position.after(Attacker::slot(option), cell, captured),
            target_to_refute(target, captured)};
  }

  bool any_gains(Board& board, const Position& position, int cell, Options options,
                 int target) const {
    while (options.any()) {
      const auto [next, refuting] =
          play(board, position, cell, Attacker::take_one(options), target);
      if (!gains_in_two(board, next, refuting)) return true;
    }
    return false;
  }

  // The mover fills `cell` and the opponent `last`.
  bool gains_before_last(const Board& board, const Position& position, int cell, int last,
                         int target) const {
    const Best mine = my_best(board, position, cell);
    if (mine.captures < target) return false;
    const Best reply = their_best(board, position, last, position.mine);
    const int spare = mine.captures - reply.captures - target;
    if (spare < 0) return false;

    if (!contains(board.neighbours(cell), last)) {
      const Bits shared = board.neighbours(cell) & board.neighbours(last) & position.theirs;
      return spare >= count(shared) || gains_around(board, position, cell, last, shared, target);
    }
    if (spare > 0) return true;
    // It comes down to a duel of the two new stones, and giving up a capture for it gains nothing.
    int side = 0;
    while (board.neighbour(cell, side) != bit(last)) ++side;
    const Attacker& they = attacks_[1 - position.seat];
    for (int arrows = 0; (they.beating(opposite(side), arrows) & reply.options).any(); ++arrows) {
      if ((attacks_[position.seat].beating(side, arrows) & mine.options).none()) return false;
    }
    return true;
  }

  // The opponent may take back the `shared` stones, so it matters which of them are captured.
  bool gains_around(const Board& board, const Position& position, int cell, int last, Bits shared,
                    int target) const {
    const Attacker& me = attacks_[position.seat];
    for (Bits taken = shared;; taken = (taken - 1) & shared) {
      const Best taking = me.best(board, me.options_of(position.my_hand), cell, taken);
      if (taking.captures == count(taken)) {
        const int others = me.best(board, taking.options, cell, position.theirs ^ shared).captures;
        const int lost = their_best(board, position, last, position.mine | taken).captures;
        if (taking.captures + others - lost >= target) return true;
      }
      if (taken == 0) return false;
    }
  }

  std::array<Attacker, 2> attacks_;
};

}  // namespace boxilies::solving
