#pragma once

#include <algorithm>

#include "train/self_play/game_source.h"

namespace boxilies {

// The questions that each search has in a shared batch. Gumbel search asks about all its candidates
// at once, and still ends as it would otherwise.
inline int leaves_in_shared_batch(const SearchSettings& search) {
  return search.selection == Selection::kGumbel ? std::min(search.candidates, 16) : 1;
}

// For a backend with a shared_batch(). Each open order has one batch in flight, so the threads
// prepare one while the device works on the other. The batches don't depend on the threads.
std::unique_ptr<GameSource> make_batched_games(const TrainConfig& config,
                                               std::shared_ptr<const Backend> backend,
                                               int games_per_batch, int threads);

}  // namespace boxilies
