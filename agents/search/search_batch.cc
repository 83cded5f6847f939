#include "agents/search/search_batch.h"

#include <utility>

namespace boxilies {

SearchBatch::SearchBatch(Game game, const SearchSettings& settings, LogitOps ops)
    : game_(std::move(game)), settings_(settings), ops_(ops), leaves_(ops) {
  if (settings.endgame != 0) solver_.emplace(game_, settings.solver_bytes);
}

std::span<Search> SearchBatch::run(std::span<const State> states,
                                   std::span<const std::uint64_t> seeds, Evaluator& evaluator,
                                   const CancelCheck& check_cancelled) {
  while (searches_.size() < states.size()) searches_.emplace_back(game_, settings_, ops_);
  leaves_.clear();
  for (std::size_t i = 0; i < states.size(); ++i) {
    searches_[i].start(states[i], seeds[i]);
    for (int leaf = 0; leaf < settings_.leaves; ++leaf) leaves_.add(searches_[i]);
  }
  if (solver_) {
    solver_->limit({kSolverSeconds * static_cast<double>(states.size()), check_cancelled});
  }
  while (leaves_.gather()) {
    check_cancelled();
    leaves_.evaluate(evaluator, solver_ ? &*solver_ : nullptr);
    leaves_.resume();
  }
  return std::span(searches_).first(states.size());
}

}  // namespace boxilies
