#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agents/search/move_list.h"
#include "agents/solver/solver.h"

namespace boxilies {

// One walk down from the root of a Search, which stops wherever it needs an answer. Getting that
// answer touches nothing of the search, so other threads may use the search meanwhile.
class Simulation {
 public:
  explicit Simulation(LogitOps ops) : moves_(ops) {}

  // Returns whether the evaluator must still be asked. A solver at its limit gives no answer.
  bool consult(Solver* solver);
  // The query points into this object.
  Query query();
  // Throws EvaluatorError.
  void answer(const Query& answered);

  // Leaves it without a word to its search, which must then start anew.
  void forget() { path_.clear(); }

 private:
  friend class Search;

  enum class Question : std::uint8_t {
    kValue,   // Of a new position.
    kEnding,  // The same, from the solver if it can.
    kProof,   // The solver's value of a position that has been searched.
    kMoves,   // Edges for a position that has no untried one.
    kRoot,
  };
  struct Step {
    SearchNode* node;
    int edge = 0;  // That it left by.
  };

  const Game* game_ = nullptr;
  State state_;             // Where it stands,
  std::vector<Step> path_;  // and how it got there. Empty between walks.

  Question question_ = Question::kValue;
  float prior_temperature_ = 1;
  std::span<const Edge> stored_;
  int wanted_edges_ = 0;

  Value value_;
  std::optional<int> solved_margin_;
  MoveList moves_;
  std::span<const Edge> new_edges_;
};

}  // namespace boxilies
