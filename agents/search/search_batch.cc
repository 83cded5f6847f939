#include "agents/search/search_batch.h"

#include <utility>

namespace boxilies {

SearchBatch::SearchBatch(Game game, const SearchSettings& settings, LogitOps ops)
    : game_(std::move(game)), settings_(settings), ops_(ops) {}

std::span<Search> SearchBatch::run(std::span<const State> states,
                                   std::span<const std::uint64_t> seeds, Evaluator& evaluator,
                                   const CancelCheck& check_cancelled) {
  while (searches_.size() < states.size()) searches_.emplace_back(game_, settings_, ops_);
  running_.clear();
  for (std::size_t i = 0; i < states.size(); ++i) {
    searches_[i].start(states[i], seeds[i]);
    running_.push_back(&searches_[i]);
  }
  queries_.resize(states.size());
  while (true) {
    std::size_t asking = 0;
    for (Search* const search : running_) {
      if (search->next(queries_[asking])) running_[asking++] = search;
    }
    if (asking == 0) return std::span(searches_).first(states.size());
    check_cancelled();
    running_.resize(asking);
    evaluator.evaluate(std::span(queries_).first(asking));
    for (std::size_t i = 0; i < asking; ++i) running_[i]->resume(queries_[i]);
  }
}

}  // namespace boxilies
