#pragma once

#include <algorithm>
#include <vector>

#include "agents/evaluator.h"
#include "agents/network/architecture.h"
#include "tests/support/games.h"

namespace boxilies {

// Has no opinion of any position. Its logits are +-`spread` by turns.
class BlindEvaluator final : public Evaluator {
 public:
  explicit BlindEvaluator(float spread = 0) : spread_(spread) {}

  void evaluate(std::span<Query> batch) override {
    for (Query& query : batch) {
      query.value = {};
      for (float& logit : query.logits) logit = spread_ = -spread_;
    }
  }

 private:
  float spread_;
};

// A network whose outputs vary as much as a trained one's.
inline Weights lively_weights(const Game& game, const NetworkShape& shape, std::uint64_t seed) {
  Weights weights = initial_weights(game, shape, seed);
  Random random(seed);
  for (auto& [name, array] : weights.arrays) {
    const float gain = name.starts_with("head") ? 20 : 2;
    for (float& value : array.values) value = gain * value + 0.02F * (random.uniform() - 0.5F);
  }
  return weights;
}

inline std::vector<State> unfinished_positions(const Game& game, int size, Random& random) {
  std::vector<State> states(size);
  std::ranges::generate(states,
                        [&] { return random_position(game, random.below(game.length()), random); });
  return states;
}

}  // namespace boxilies
