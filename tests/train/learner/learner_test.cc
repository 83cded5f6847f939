#include "train/learner.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "agents/network/mlp/kernel.h"
#include "agents/network/prediction.h"
#include "env/io/game_file.h"
#include "tests/agents/evaluators.h"
#include "train/learner/mlp/loss.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

TEST(LibTorch, AgreesWithTheKernel) {
  Random random(1);
  for (const char* const name : {"standard", "any-stones", "ring", "five-by-five"}) {
    const Game game = load_game(name);
    const Weights weights = lively_weights(game, {40, 2}, 1);
    const std::vector<State> states = unfinished_positions(game, 40, random);
    const auto expected =
        predict(game, *make_libtorch_evaluator(weights, game, Device::kCpu), states);
    const auto actual = predict(game, *Kernel(weights, game, simd_row_ops()).evaluator(), states);
    for (std::size_t i = 0; i < states.size(); ++i) {
      ASSERT_NEAR(actual[i].value.outcome, expected[i].value.outcome, 1e-5) << name;
      ASSERT_NEAR(actual[i].value.margin, expected[i].value.margin, 1e-4) << name;
      for (int action = 0; action < game.action_count(); ++action) {
        ASSERT_NEAR(actual[i].policy[action], expected[i].policy[action], 1e-5) << name;
      }
    }
  }
}

class Learning : public testing::Test {
 protected:
  Learning() : samples_(game_) {
    BlindEvaluator blind;
    samples_ = SelfPlay(game_, {}).play({.count = 4}, blind).samples;
    for (int i = 0; i < samples_.size(); ++i) batch_.push_back(samples_[i]);
  }

  LearnerState untrained() const { return {initial_weights(game_, {24, 1}, 2)}; }

  LearnerState after_steps(const LearnerState& state, int steps) {
    const auto learner = make_learner(state, {.precision = precision_, .weight_decay = 0.01F});
    for (int step = 0; step < steps; ++step) {
      Random random(state.steps + step);
      losses_ = learner->step(batch_, 0.02F, random);
    }
    return learner->state();
  }

  Game game_;
  Samples samples_;
  std::vector<Sample> batch_;
  Precision precision_ = Precision::kFloat32;
  Losses losses_;
};

TEST_F(Learning, AFewSamplesAreLearnedByHeart) {
  after_steps(untrained(), 1);
  const Losses first = losses_;
  after_steps(untrained(), 150);
  EXPECT_LT(losses_.value, first.value / 10);
  EXPECT_LT(losses_.policy, first.policy - 0.1);
}

// After one step the optimiser's mean of a bias's gradients is a tenth of the gradient. A matrix's
// is kept along turned axes, which leave its length as it is.
TEST_F(Learning, TheBackwardPassEqualsFiniteDifferences) {
  const Weights weights = lively_weights(game_, {3, 2}, 3);
  const Arrays means = after_steps({weights}, 1).optimiser;
  const auto loss_at = [&](const std::string& name, std::size_t index, float nudge) {
    Weights nudged = weights;
    nudged.arrays.at(name).values[index] += nudge;
    Random random(0);
    const Losses losses = make_learner({nudged}, {})->step(batch_, 0, random);
    return losses.policy + kValueWeight * losses.value;
  };
  const auto length = [](const std::vector<float>& values) {
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  };
  for (const std::string name : {"layers.0.weight", "layers.0.bias", "layers.1.weight"}) {
    std::vector<float> gradient = means.at(name + "/mean").values;
    for (float& value : gradient) value *= 10;
    std::vector<float> slopes;
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      slopes.push_back(
          static_cast<float>((loss_at(name, i, 1e-3F) - loss_at(name, i, -1e-3F)) / 2e-3));
      if (name.ends_with("bias")) {
        EXPECT_NEAR(gradient[i], slopes[i], 2e-3) << name;
      }
    }
    EXPECT_NEAR(length(gradient) / length(slopes), 1, 0.02) << name;
  }
}

TEST_F(Learning, InBfloat16ItFollowsFloat32Closely) {
  const LearnerState start{lively_weights(game_, {24, 2}, 2)};
  const LearnerState exact = after_steps(start, 10);
  const Losses exact_losses = losses_;
  precision_ = Precision::kBfloat16;
  const LearnerState rounded = after_steps(start, 10);
  EXPECT_FALSE(rounded == exact);
  EXPECT_NEAR(losses_.policy, exact_losses.policy, 0.05);
  EXPECT_NEAR(losses_.value, exact_losses.value, 0.05);
  EXPECT_TRUE(after_steps(after_steps(start, 3), 7) == rounded);
}

TEST_F(Learning, ItGoesOnFromItsStateToTheSameBits) {
  const LearnerState whole = after_steps(untrained(), 70);
  for (const int first : {3, 37}) {
    LearnerState part = after_steps(untrained(), first);
    EXPECT_TRUE(after_steps(part, 70 - first) == whole);
    part.optimiser.clear();
    EXPECT_FALSE(after_steps(part, 70 - first).weights == whole.weights);
  }
}

TEST_F(Learning, AnOptimiserOfAnotherShapeIsRefused) {
  LearnerState state = after_steps(untrained(), 1);
  state.weights = initial_weights(game_, {32, 1}, 2);
  EXPECT_THROW(make_learner(state, {}), InputError);
}

}  // namespace
}  // namespace boxilies
