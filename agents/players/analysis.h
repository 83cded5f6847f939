#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/solver/solver.h"
#include "env/game/line.h"

// Hints for a person who waits for them: exact if the solver is quick enough, else estimates.
namespace boxilies {

struct RatedMove {
  Move move;
  float margin = 0;  // The final margin for the player who makes the move.
};

struct Analysis {
  bool exact = false;
  std::vector<RatedMove> moves;  // Every legal move, the best first.
};

inline constexpr double kHintSeconds = 3;

struct AnalysisOptions {
  double solver_seconds = kHintSeconds;
  std::size_t solver_bytes = std::size_t{64} << 20;
  CancelCheck check_cancelled = never_cancelled;
};

// Estimates come from `bot`, which must be able to play the game.

// For an unfinished position. An estimate takes a fixed amount of work on any board.
Analysis analyse(const Game& game, const State& state, const Weights& bot,
                 const AnalysisOptions& options = {});

// A move beside the best one.
struct Review {
  bool exact = false;
  RatedMove played;
  RatedMove best;

  float cost() const { return best.margin - played.margin; }
  // Exact margins differ by a whole capture or not at all; less between estimates is noise.
  bool is_costly() const { return cost() >= 2; }
  // Whether the move gives up a win or a draw that the best move keeps.
  bool is_mistake() const;
};

// Of a legal move. `best` is the move itself unless another is better. The exact review is absent
// if the solver doesn't finish in `seconds`.
std::optional<Review> exact_review(Solver& solver, const State& state, Move move, double seconds,
                                   const CancelCheck& check_cancelled = never_cancelled);
Review estimated_review(const Game& game, const State& state, Move move, const Weights& bot,
                        const CancelCheck& check_cancelled = never_cancelled);

// The one, else the other.
Review review_move(const Game& game, const State& state, Move move, const Weights& bot,
                   const AnalysisOptions& options = {});

}  // namespace boxilies
