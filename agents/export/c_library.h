#pragma once

#include "agents/export/output.h"
#include "agents/network/weights.h"

namespace boxilies {

// The folder of a library that plays `game`: c/, the project's own rules, network and search, and
// the weights as source code.
Files c_library(const Weights& weights, const Game& game);

}  // namespace boxilies
