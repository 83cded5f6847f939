#include "train/learner.h"

#include <ATen/Context.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "agents/io/bot_file.h"
#include "agents/network/architecture.h"
#include "agents/network/prediction.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"
#include "tests/agents/evaluators.h"
#include "tests/train/run/toy_run.h"
#include "train/config/recipe.h"
#include "train/self_play/batched_games.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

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
    const auto expected = predict(game, *libtorch_evaluator(weights, game), states);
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

// Half the parts ask only for values, one asks nothing, and the others ask for both. As in a
// search, the values of half the positions were asked for just before.
TEST(LibTorch, JoinsTheThreadsPartsAndGivesEachItsOwnAnswers) {
  const Game game = load_game("five-by-five");
  constexpr int kParts = 12;
  struct Part {
    std::vector<State> states;
    std::vector<std::vector<Placement>> moves;
    std::vector<std::vector<float>> logits;
    std::vector<Query> queries;
  };
  for (const Weights& weights : {lively_weights(game, {40, 2}, 1), master_bot()}) {
    std::array<std::array<Part, kParts>, 2> asked;
    for (auto& parts : asked) {
      for (int index = 0; auto& [states, moves, logits, queries] : parts) {
        Random random(index);
        states = unfinished_positions(game, index, random);
        moves.resize(index);
        logits.resize(index);
        for (int i = 0; i < index; ++i) {
          if (index % 2 == 0 && i % 3 > 0) append_distinct_placements(game, states[i], moves[i]);
          logits[i].resize(moves[i].size());
          queries.push_back({&states[i], moves[i], logits[i]});
        }
        ++index;
      }
    }
    auto& [expected, actual] = asked;
    const auto evaluator = libtorch_evaluator(weights, game);
    ThreadPool pool(3);
    evaluator->set_parts(kParts);
    for (int part = 0; part < kParts; ++part) {
      std::vector<Query> earlier;
      for (int i = part - 1; i >= 0; i -= 2) earlier.push_back({&actual[part].states[i]});
      evaluator->encode(part, earlier);
    }
    pool.run(kParts, [&](int part, int) { evaluator->encode(part, asked[1][part].queries); });
    evaluator->pack(std::bind_front(&ThreadPool::run, &pool));
    evaluator->run();
    pool.run(kParts, [&](int part, int) { evaluator->decode(part, asked[1][part].queries); });
    for (int part = 0; part < kParts; ++part) {
      evaluators_of(weights, game)()->evaluate(expected[part].queries);
      for (int i = 0; i < part; ++i) {
        EXPECT_NEAR(actual[part].queries[i].value.margin, expected[part].queries[i].value.margin,
                    1e-4);
        EXPECT_THAT(actual[part].logits[i],
                    testing::Pointwise(testing::FloatNear(1e-4), expected[part].logits[i]));
      }
    }
  }
}

TEST(Training, InSharedBatchesPlaysTheSameGamesOnAnyNumberOfThreads) {
  TrainConfig config = recipe_for(Games(GameDistribution()));
  config.games = Games(GameDistribution{.max_side = 4});
  const auto play = [&](int threads) {
    // More games than are in flight, so places are taken again.
    const auto source =
        make_batched_games(config, std::make_shared<LibTorchBackend>(Device::kCpu), 64, threads);
    const auto first = source->order(master_bot(), {.count = 70}, nullptr, {});
    const auto second = source->order(master_bot(), {.first = 70, .count = 5}, nullptr, {});
    Samples all(config.games);
    for (GameOrder* const order : {first.get(), second.get()}) {
      for (const Samples& piece : order->collect(never_cancelled, on_this_thread).samples) {
        all.append(piece);
      }
    }
    EXPECT_GT(first->cost().positions, 50 * first->cost().batches);
    return all;
  };
  const Samples samples = play(1);
  int last_moves = 0;
  for (int i = 0; i < samples.size(); ++i) {
    last_moves += static_cast<int>(count(samples[i].state.empty) == 1);
  }
  EXPECT_EQ(last_moves, 75);
  EXPECT_TRUE(play(3) == samples);
}

class Learning : public testing::Test {
 protected:
  Learning() {
    BlindEvaluator blind;
    replay_.add(SelfPlay(game_, {}).play({.count = 4}, blind).samples, INT_MAX);
    for (int i = 0; i < replay_.size(); ++i) batch_.push_back(i);
  }

  LearnerState untrained() const { return {initial_weights(game_, {24, 1}, 2)}; }

  LearnerState after_steps(const LearnerState& state, int steps) {
    const auto learner = make_learner(
        state, {.precision = precision_, .weight_decay = 0.01F, .autograd = autograd_});
    for (int step = 0; step < steps; ++step) {
      const DrawnShard all = {batch_, Random(state.steps + step)};
      losses_ = learner->step(replay_, {&all, 1}, 0.02F);
    }
    return learner->state();
  }

  Game game_;
  Replay replay_;
  std::vector<int> batch_;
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
  const auto [expected, expected_losses] = gradient_of(weights, batch, 1, {.autograd = true});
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
    for (const NetworkShape& shape :
         {NetworkShape{20, 2}, NetworkShape{32, 0}, NetworkShape{36, 1, "mlp", true},
          NetworkShape{360, 0, "mlp", true}}) {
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
