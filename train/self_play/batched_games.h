#pragma once

#include "train/self_play/game_source.h"

namespace boxilies {

// For a backend with a SharedBatch. Each open order has one batch in flight, so the threads prepare
// one while the device works on the other. The batches don't depend on the threads.
std::unique_ptr<GameSource> make_batched_games(const TrainConfig& config,
                                               std::shared_ptr<const Backend> backend,
                                               const SharedBatch& batch, int threads);

}  // namespace boxilies
