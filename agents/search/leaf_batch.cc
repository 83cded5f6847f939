#include "agents/search/leaf_batch.h"

namespace boxilies {

void LeafBatch::add(Search& search) {
  if (simulations_.size() == searches_.size()) simulations_.emplace_back(ops_);
  simulations_[searches_.size()].forget();
  searches_.push_back(&search);
}

bool LeafBatch::gather() {
  asking_.clear();
  for (int i = 0; i < size(); ++i) {
    if (searches_[i]->advance(simulations_[i])) asking_.push_back(i);
  }
  return !asking_.empty();
}

void LeafBatch::evaluate(Evaluator& evaluator, Solver* solver) {
  evaluated_.clear();
  queries_.clear();
  for (const int i : asking_) {
    if (!simulations_[i].consult(solver)) continue;
    evaluated_.push_back(i);
    queries_.push_back(simulations_[i].query());
  }
  if (queries_.empty()) return;
  evaluator.evaluate(queries_);
  for (std::size_t k = 0; k < queries_.size(); ++k) simulations_[evaluated_[k]].answer(queries_[k]);
}

void LeafBatch::resume() {
  for (const int i : asking_) searches_[i]->resume(simulations_[i]);
}

}  // namespace boxilies
