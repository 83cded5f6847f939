#include "train/learner.h"

#include <ATen/Context.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <barrier>
#include <cmath>

#include "agents/io/bot_file.h"
#include "agents/network/architecture.h"
#include "agents/network/prediction.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"
#include "tests/agents/evaluators.h"
#include "tests/train/run/toy_run.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

// So on a machine with a GPU, the tests that name it run there.
constexpr Device kBestDevice = Device::kAuto;

TEST(LibTorch, AgreesWithTheKernel) {
  Random random(1);
  for (const auto& [name, architecture] : {std::pair("standard", 0),
                                           {"any-stones", 0},
                                           {"ring", 0},
                                           {"five-by-five", 0},
                                           {"any-stones", 1},
                                           {"ring", 1},
                                           {"five-by-five", 1}}) {
    const Game game = load_game(name);
    const Weights weights = architecture == 0 ? lively_weights(game, {40, 2}, 1) : master_bot();
    const std::vector<State> states = unfinished_positions(game, 40, random);
    const auto expected =
        predict(game, *libtorch_network(weights, game, {kBestDevice}).evaluators(), states);
    const auto actual = predict(game, *evaluators_of(weights, game)(), states);
    for (std::size_t i = 0; i < states.size(); ++i) {
      ASSERT_NEAR(actual[i].value.outcome, expected[i].value.outcome, 1e-5) << name;
      ASSERT_NEAR(actual[i].value.margin, expected[i].value.margin, 1e-4) << name;
      for (int action = 0; action < game.action_count(); ++action) {
        ASSERT_NEAR(actual[i].policy[action], expected[i].policy[action], 1e-5) << name;
      }
    }
  }
}

TEST(LibTorch, JoinsTheThreadsBatchesAndGivesEachItsOwnAnswers) {
  const Game game = load_game("five-by-five");
  constexpr int kThreads = 12;
  constexpr int kPositions = 9;
  for (const Weights& weights : {lively_weights(game, {40, 2}, 1), master_bot()}) {
    for (const bool joins : {false, true}) {
      const SharedNetwork network =
          libtorch_network(weights, game, {kBestDevice, joins ? 1 : kThreads});
      const EvaluatorFactory kernels = evaluators_of(weights, game);
      // Threads meet by chance, so it goes on until they have.
      for (int round = 0; round == 0 || (joins && network.mean_batch() < 1.02 * kPositions);
           ++round) {
        ASSERT_LT(round, 500);
        std::barrier together(kThreads);
        ThreadPool(kThreads).run(kThreads, [&](int task, int /*thread*/) {
          Random random(task);
          const std::vector<State> states = unfinished_positions(game, kPositions, random);
          const auto evaluator = network.evaluators();
          const auto expected = predict(game, *kernels(), states);
          together.arrive_and_wait();
          for (int again = 0; again < 10; ++again) {
            const auto actual = predict(game, *evaluator, states);
            for (int i = 0; i < kPositions; ++i) {
              EXPECT_NEAR(actual[i].value.margin, expected[i].value.margin, 1e-4);
              const auto best =
                  std::ranges::max_element(expected[i].policy) - expected[i].policy.begin();
              EXPECT_NEAR(actual[i].policy[best], expected[i].policy[best], 1e-4);
            }
          }
        });
      }
      EXPECT_EQ(network.mean_batch() > kPositions, joins);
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
    const auto learner = make_learner(state, {.device = autograd_ ? kBestDevice : Device::kCpu,
                                              .precision = precision_,
                                              .weight_decay = 0.01F,
                                              .autograd = autograd_});
    for (int step = 0; step < steps; ++step) {
      losses_ = learner->step([&](int, Random&) { return batch_; }, static_cast<int>(batch_.size()),
                              0.02F, state.steps + step);
    }
    return learner->state();
  }

  Game game_;
  Samples samples_{game_};
  std::vector<Sample> batch_;
  Precision precision_ = Precision::kFloat32;
  bool autograd_ = false;
  Losses losses_;
};

TEST_F(Learning, AFewSamplesAreLearnedByHeart) {
  after_steps(untrained(), 1);
  const Losses first = losses_;
  after_steps(untrained(), 150);
  EXPECT_LT(losses_.value, first.value / 10);
  EXPECT_LT(losses_.policy, first.policy - 0.1);
}

// Returns the losses too.
std::pair<Arrays, Losses> gradient_of(const Weights& weights, std::span<const Sample> batch,
                                      int shards, LearnerOptions options) {
  options.threads = shards;
  const auto learner = make_learner({weights}, options);
  const int size = static_cast<int>(batch.size());
  learner->start_batch(size, shards);
  std::vector<Losses> parts(shards);
  ThreadPool(std::min(2, shards)).run(shards, [&](int shard, int thread) {
    const int first = size * shard / shards;
    // Each sample gets the symmetry that it would in one shard.
    Random random(7);
    for (int skipped = 0; skipped < first; ++skipped) random();
    parts[shard] = learner->take_gradient(
        shard, batch.subspan(first, size * (shard + 1) / shards - first), random, thread);
  });
  Losses losses;
  for (const Losses& part : parts) losses.add(part, 1);
  return {learner->gradient(), losses};
}

void expect_gradients_to_agree(const Weights& weights, const Samples& samples) {
  std::vector<Sample> batch(samples.size());
  for (int i = 0; i < samples.size(); ++i) batch[i] = samples[i];
  const auto [expected, expected_losses] =
      gradient_of(weights, batch, 1, {.device = kBestDevice, .autograd = true});
  ASSERT_EQ(expected.size(), weights.arrays.size());
  for (const auto& [shards, autograd] : {std::pair(1, false), {3, false}, {3, true}}) {
    const auto [actual, losses] = gradient_of(weights, batch, shards, {.autograd = autograd});
    EXPECT_NEAR(losses.policy, expected_losses.policy, 1e-4);
    EXPECT_NEAR(losses.value, expected_losses.value, 1e-4);
    EXPECT_NEAR(losses.margin_error, expected_losses.margin_error, 1e-4);
    for (const auto& [array, gradient] : expected) {
      const float largest =
          std::max(std::ranges::max(gradient.values), -std::ranges::min(gradient.values));
      ASSERT_GT(largest, 1e-3) << array;
      EXPECT_THAT(actual.at(array).values,
                  testing::Pointwise(testing::FloatNear(2e-5F * largest), gradient.values))
          << array;
    }
  }
}

TEST(Gradient, WrittenByHandAndInShardsEqualsAutogradElementByElement) {
  for (const char* const name : {"standard", "any-stones", "ring", "four-by-four"}) {
    SCOPED_TRACE(name);
    const Game game = load_game(name);
    BlindEvaluator blind(1);
    const Samples samples = SelfPlay(game, {}).play({.count = 12}, blind).samples;
    for (const NetworkShape& shape : {NetworkShape{20, 2}, NetworkShape{32, 0}}) {
      expect_gradients_to_agree(lively_weights(game, shape, 3), samples);
    }
  }
}

TEST(Gradient, SoDoesThatOfABatchOfDifferentGames) {
  BlindEvaluator blind(1);
  const Games games(GameDistribution{.max_side = 4});
  const Samples samples = SelfPlay(games, {.td_lambda = 0.5F}).play({.count = 24}, blind).samples;
  ASSERT_GT(samples.size(), 128);
  expect_gradients_to_agree(lively_weights(Game(), {20, 2, "conv"}, 3), samples);
}

TEST(Training, OverManyGamesGivesTheSameBytesOnAnyThreadsAndAfterAResume) {
  const TemporaryFolder folder;
  const auto request = [&](const char* name, int threads) {
    const std::string settings = fmt::format(
        "{{iterations: 6, games_per_iteration: 40, checkpoints: 2, device: cpu, max_side: 4, "
        "width: 16, layers: 1, batch_size: 150, threads: {}}}",
        threads);
    return TrainRequest{.config = "any-board",
                        .overrides = {parse_document(settings, "settings")},
                        .out = folder / name,
                        .resume = true};
  };
  const Outcome whole = outcome_of(train(request("whole", 1)).folder);
  EXPECT_LT(train_until(request("resumed", 10), 2).totals.iterations, 6);
  EXPECT_EQ(outcome_of(train(request("resumed", 2)).folder), whole);
  EXPECT_TRUE(whole.rows.back().contains("lead_3x3") && whole.rows.back().contains("lead_4x4"));
}

TEST_F(Learning, UnderAutogradItLearnsAsTheFastPathDoes) {
  after_steps(untrained(), 150);
  const Losses by_hand = losses_;
  autograd_ = true;
  after_steps(untrained(), 150);
  EXPECT_NEAR(losses_.policy, by_hand.policy, 0.05);
  EXPECT_NEAR(losses_.value, by_hand.value, 0.05);
}

TEST(Training, GivesTheSameBytesOnAnyNumberOfThreads) {
  const TemporaryFolder folder;
  for (const std::string precision : {"float32", "bfloat16"}) {
    std::vector<Outcome> outcomes;
    // The network and the batch are the default ones: LibTorch splits only large products.
    for (const int threads : {1, 2, 4, 19}) {
      const std::string settings = fmt::format(
          "{{iterations: 4, games_per_iteration: 200, checkpoints: 1, device: cpu, precision: {}, "
          "threads: {}}}",
          precision, threads);
      const auto out = folder / (precision + std::to_string(threads));
      outcomes.push_back(outcome_of(
          train({.overrides = {parse_document(settings, "settings")}, .out = out}).folder));
    }
    EXPECT_GT(outcomes[0].rows.back().at("steps"), 4);
    EXPECT_EQ(std::ranges::count(outcomes, outcomes[0]), 4) << precision;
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

TEST_F(Learning, EachThreadKeepsItsOwnWayWithDenormals) {
  const auto is_flushing = [] {
    const volatile float least = std::numeric_limits<float>::min();
    const volatile float denormal = least / 2;
    return denormal == 0;
  };
  for (const bool flushes : {true, false}) {
    at::Context::setFlushDenormal(flushes);
    after_steps(untrained(), 1);
    EXPECT_EQ(is_flushing(), flushes);
  }
}

TEST_F(Learning, AnOptimiserOfAnotherShapeIsRefused) {
  LearnerState state = after_steps(untrained(), 1);
  state.weights = initial_weights(game_, {32, 1}, 2);
  EXPECT_THROW(make_learner(state, {}), InputError);
}

}  // namespace
}  // namespace boxilies
