#pragma once

#include <vector>

#include "agents/search/search.h"

namespace boxilies {

// Simulations whose questions go to the evaluator together. They may be of one search or of many.
//
//   while (leaves.gather()) {
//     leaves.evaluate(evaluator, solver);
//     leaves.resume();
//   }
class LeafBatch {
 public:
  explicit LeafBatch(LogitOps ops) : ops_(ops) {}

  int size() const { return static_cast<int>(searches_.size()); }
  void clear() { searches_.clear(); }
  // One more simulation at a time for `search`. Not between gather() and resume().
  void add(Search& search);

  // False if none has a question.
  bool gather();
  // It touches no search. `solver` may be null if their `endgame` is 0. Throws EvaluatorError.
  void evaluate(Evaluator& evaluator, Solver* solver);
  void resume();

 private:
  LogitOps ops_;
  std::vector<Search*> searches_;        // Of each simulation in use.
  std::vector<Simulation> simulations_;  // It never shrinks.
  std::vector<int> asking_;
  std::vector<int> evaluated_;
  std::vector<Query> queries_;
};

}  // namespace boxilies
