#pragma once

#include "train/learner.h"

namespace boxilies {

// What libtorch_network() gives.
SharedNetwork share_network(const Weights& weights, const Game& game,
                            const NetworkOptions& options);

}  // namespace boxilies
