#pragma once

#include "train/self_play/game_source.h"

namespace boxilies {

// For a backend with a shared_batch(). Each open order has one batch in flight, so the threads
// prepare one while the device works on the other. The batches don't depend on the threads.
std::unique_ptr<GameSource> make_batched_games(const TrainConfig& config,
                                               std::shared_ptr<const Backend> backend,
                                               int games_per_batch, int threads);

}  // namespace boxilies
