#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "env/base/cancel.h"
#include "env/base/error.h"
#include "env/base/run_threads.h"
#include "env/game/game.h"

namespace boxilies {

inline constexpr std::size_t kDefaultSolverBytes = std::size_t{192} << 20;

// What a player's solver may take for one move, unless it is told otherwise.
inline constexpr double kSolverSeconds = 30;

// What is proved about a final margin. Both ends are included.
struct Bounds {
  int lower = 0;
  int upper = 0;

  bool is_exact() const { return lower == upper; }
  // For the other player.
  Bounds operator-() const { return {-upper, -lower}; }
  bool operator==(const Bounds&) const = default;
};

struct SolverProgress {
  double seconds = 0;
  std::uint64_t nodes = 0;
  Bounds margin;  // So far, of the position given to solve(), solve_all() or margin().
};

struct SolverLimits {
  double seconds = std::numeric_limits<double>::infinity();
  // Both are called every few milliseconds. To act as a limit, the check throws SolverStopped.
  CancelCheck check_cancelled = never_cancelled;
  std::function<void(const SolverProgress&)> progress;
};

// A limit came before the answer. The solver stays sound.
class SolverStopped : public InputError {
 public:
  SolverStopped() : InputError("the position is too large to solve in the time allowed") {}
};

namespace solving {
class Team;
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
// up later calls. One thread calls a solver at a time. For a large position it may start others,
// which changes no answer.
class Solver {
 public:
  explicit Solver(const Game& game, std::size_t memory_bytes = kDefaultSolverBytes, int threads = 1,
                  RunThreads run_threads = {});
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
  // The first of `moves` that makes sure of `wanted`, as one must.
  Move first_reaching(const State& state, std::span<const Move> moves, int wanted);
  // Best moves for both players, to the end of the game.
  std::vector<Move> best_line(State state);

  // The most stones that one move captures at once. It needs no search.
  int most_captures(const State& state);

 private:
  Bounds obvious_margin(const State& state);
  Move move_reaching(const State& state, int wanted);
  void narrow(const State& state, int guess, Bounds& bounds, std::optional<Move>* best = nullptr);

  std::unique_ptr<solving::Team> team_;
};

// A rough measure of the work of solving a position, from its number of lines alone. The start of
// the standard game has about 1e7.
double solving_effort(const Game& game, const State& state);

// What margin() is expected to take on a desktop core, for up to a dozen empty cells. Two in three
// positions are within a factor of two of it.
double solving_seconds(const Game& game, const State& state);

// A position within this effort is solved in about a second or less.
inline constexpr double kQuickEffort = 3e9;
// Of boards up to about 10 cells: for work that solves very many positions, or that must not change
// with the solver's speed.
inline constexpr double kSmallGameEffort = 2e8;
// Hours of work, so not worth starting on.
inline constexpr double kHopelessEffort = 1e15;

// The first ply from which typical positions are within `effort`; 0 if the whole game is.
int first_solvable_ply(const Game& game, double effort = kQuickEffort);

}  // namespace boxilies
