#pragma once

#include <span>
#include <vector>

#include "agents/evaluator.h"
#include "env/game/line.h"

namespace boxilies {

// An evaluator's answer in the environment's terms: what exported networks give.
struct Prediction {
  std::vector<float>
      policy;  // By action: the softmax over all legal actions, and 0 for the others.
  Value value;
};

// The states must be unfinished.
std::vector<Prediction> predict(const Game& game, Evaluator& evaluator,
                                std::span<const State> states);
// Each has its game.
std::vector<Prediction> predict(Evaluator& evaluator, std::span<const Line> lines);

}  // namespace boxilies
