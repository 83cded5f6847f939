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
  for (std::size_t i = 0; i < states.size(); ++i) start(i, game_, states[i], seeds[i]);
  return finish(states.size(), evaluator, check_cancelled);
}

std::span<Search> SearchBatch::run(std::span<const Line> lines,
                                   std::span<const std::uint64_t> seeds, Evaluator& evaluator,
                                   const CancelCheck& check_cancelled) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    start(i, lines[i].game_or(game_), lines[i].state, seeds[i]);
  }
  return finish(lines.size(), evaluator, check_cancelled);
}

void SearchBatch::start(std::size_t index, const Game& game, const State& state,
                        std::uint64_t seed) {
  if (index == searches_.size()) searches_.emplace_back(game_, settings_, ops_);
  searches_[index].set_game(game);
  searches_[index].start(state, seed);
}

std::span<Search> SearchBatch::finish(std::size_t searches, Evaluator& evaluator,
                                      const CancelCheck& check_cancelled) {
  leaves_.clear();
  for (Search& search : std::span(searches_).first(searches)) {
    for (int leaf = 0; leaf < settings_.leaves; ++leaf) leaves_.add(search);
  }
  if (solver_) {
    solver_->limit({kSolverSeconds * static_cast<double>(searches), check_cancelled});
  }
  while (leaves_.gather()) {
    check_cancelled();
    leaves_.evaluate(evaluator, solver_ ? &*solver_ : nullptr);
    leaves_.resume();
  }
  return std::span(searches_).first(searches);
}

}  // namespace boxilies
