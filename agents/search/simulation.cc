#include "agents/search/simulation.h"

#include <cmath>

namespace boxilies {

bool Simulation::consult(Solver* solver) {
  solved_margin_.reset();
  if (question_ != Question::kEnding && question_ != Question::kProof) return true;
  try {
    solved_margin_ = solver->margin(state_);
    return false;
  } catch (const SolverStopped&) {
    return question_ == Question::kEnding;
  }
}

Query Simulation::query() {
  if (question_ == Question::kMoves || question_ == Question::kRoot) {
    return moves_.list(*game_, state_);
  }
  return {.state = &state_, .game = game_};
}

void Simulation::answer(const Query& answered) {
  value_ = answered.value;
  // False for NaN too. The outcome may be off by a little rounding.
  const bool is_plausible = std::abs(value_.outcome) < 1.01F && std::abs(value_.margin) <= 1000;
  if (!is_plausible) {
    throw EvaluatorError(
        "the evaluator gave a value that is not from -1 to 1, or a margin that is "
        "not from -1000 to 1000");
  }
  if (answered.moves.empty()) return;
  moves_.rank(prior_temperature_);
  moves_.take(stored_);
  if (question_ == Question::kMoves) new_edges_ = moves_.take_best(wanted_edges_);
}

}  // namespace boxilies
