#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "agents/solver/limits.h"
#include "env/game/game.h"

namespace boxilies {

namespace solving {
class AlphaBeta;
}

struct SolvedMove {
  Move move;
  Bounds margin;  // For the player who makes the move.
};

struct Solution {
  Bounds margin;
  // Makes sure of margin.lower, so it is a best move if the margin is exact. Absent if the game is
  // over, or if a limit came before any move was proved.
  std::optional<Move> best;
  std::vector<SolvedMove> moves;  // From solve_all(): every legal move, in action order.
};

// Exact final margins under best play, for any position of one game, whatever stones it deals. A
// new solver is cheap: its table starts small and grows up to `memory_bytes`. What it learns speeds
// up later calls. One thread uses a solver at a time.
class Solver {
 public:
  explicit Solver(const Game& game, std::size_t memory_bytes = kDefaultSolverBytes);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  const Game& game() const;

  // One allowance, counted from now, for all the calls that follow. At first there is no limit.
  void limit(SolverLimits limits);
  // The positions searched since then, but for those in the last three moves.
  std::uint64_t nodes() const;

  // At a limit these return the bounds that they have proved.
  Solution solve(const State& state);
  Solution solve_all(const State& state);

  // At a limit these throw SolverStopped.
  int margin(const State& state);
  // Whether the margin is at least `wanted`: cheaper to learn than the margin itself.
  bool reaches(const State& state, int wanted);
  // Best moves for both players, to the end of the game.
  std::vector<Move> best_line(State state);

  // The most stones that one move captures at once. It needs no search.
  int most_captures(const State& state);

 private:
  void narrow(const State& state, int guess, Bounds& bounds, std::optional<Move>* best = nullptr);

  std::unique_ptr<solving::AlphaBeta> search_;
};

// A rough measure of the work of solving a position, from its number of lines alone. The start of
// the standard game has about 1e7.
double solving_effort(const Game& game, const State& state);

// A position within this effort is solved in about a second or less.
inline constexpr double kQuickEffort = 2e8;

// The first ply from which typical positions are within `effort`; 0 if the whole game is.
int first_solvable_ply(const Game& game, double effort = kQuickEffort);

}  // namespace boxilies
