#pragma once

#include <string>
#include <vector>

#include "agents/evaluation/match.h"
#include "agents/network/weights.h"

namespace boxilies {

inline constexpr int kBaselineSimulations = 64;

struct BaselineMatch {
  std::string opponent;
  Match match;
};

// A first look at a new bot: short matches against the baseline players, from both seats.
std::vector<BaselineMatch> play_baselines(const Weights& weights, int threads);

}  // namespace boxilies
