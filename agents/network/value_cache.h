#pragma once

#include "agents/network/architecture.h"

namespace boxilies {

// A network's fastest evaluators, each of which remembers its values by Architecture::cache_key().
// No entry can outlive the weights that made it. Throws InputError if the network can't play
// `game`.
EvaluatorFactory cached_evaluators(const Weights& weights, const Game& game);

}  // namespace boxilies
