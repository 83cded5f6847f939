#pragma once

#include <vector>

#include "env/game/placement.h"
#include "train/replay/samples.h"

namespace boxilies {

// A sample's distinct moves, and the share of its policy that each has.
struct PolicyTarget {
  void read(const Game& game, const Sample& sample);

  std::vector<Placement> moves;
  std::vector<float> shares;
};

}  // namespace boxilies
