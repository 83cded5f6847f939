#include <gtest/gtest.h>

#include <cmath>

#include "agents/network/architecture.h"
#include "agents/network/linear.h"
#include "agents/network/mlp/network.h"
#include "agents/network/prediction.h"
#include "env/io/game_file.h"
#include "tests/agents/evaluators.h"
#include "tests/agents/ops/plain_int8_ops.h"
#include "tests/support/instruction_sets.h"

namespace boxilies::mlp {
namespace {

const std::array<NetworkShape, 7> kShapes = {
    {{1, 0}, {17, 1}, {48, 3}, {128, 2}, {300, 1}, {512, 0, "mlp", true}, {21, 2, "mlp", true}}};

// Skips the test on a CPU that has no such instructions.
template <typename Check>
void on_every_int8_set(const Check& check) {
  if (!simd_int8_ops()) GTEST_SKIP() << "this CPU, or this Highway, doesn't multiply bytes";
  on_every_instruction_set([&] {
    if (const std::optional<Int8Ops> ops = simd_int8_ops()) check(*ops);
  });
}

// In any probability or outcome.
float widest_gap(const std::vector<Prediction>& some, const std::vector<Prediction>& others) {
  float gap = 0;
  const auto widen = [&](float a, float b) {
    gap = std::abs(a - b) <= gap ? gap : std::abs(a - b);
  };
  for (std::size_t i = 0; i < some.size() && !std::isnan(gap); ++i) {
    widen(some[i].value.outcome, others[i].value.outcome);
    for (std::size_t action = 0; action < some[i].policy.size(); ++action) {
      widen(some[i].policy[action], others[i].policy[action]);
    }
  }
  return gap;
}

float widest_gap(const Game& game, const EvaluatorFactory& one, const EvaluatorFactory& other,
                 int positions) {
  Random random(positions);
  const std::vector<State> states = unfinished_positions(game, positions, random);
  return widest_gap(predict(game, *one(), states), predict(game, *other(), states));
}

TEST(Kernel, InFloatEveryInstructionSetAgreesWithThePlainLoops) {
  on_every_instruction_set([] {
    Random random(1);
    for (const NetworkShape& shape : kShapes) {
      const Game game = random_game(random, 16);
      const Weights weights = lively_weights(game, shape, random());
      EXPECT_LT(widest_gap(game, float_evaluators(weights, game, simd_row_ops()),
                           float_evaluators(weights, game, plain_row_ops()), 8),
                1e-5)
          << shape.width;
    }
  });
}

// With the plain rounding on both sides, since a last bit can tip a rounding either way.
TEST(Kernel, InInt8EveryInstructionSetAgreesWithThePlainLoops) {
  on_every_int8_set([](Int8Ops ops) {
    ops.quantise = plain_int8_ops().quantise;
    RowOps row_ops = simd_row_ops();
    row_ops.pool_squares = plain_row_ops().pool_squares;
    Random random(1);
    for (const NetworkShape& shape : kShapes) {
      const Game game = random_game(random, 16);
      const Weights weights = lively_weights(game, shape, random());
      EXPECT_LT(widest_gap(game, int8_evaluators(weights, game, ops, row_ops),
                           int8_evaluators(weights, game, plain_int8_ops(), plain_row_ops()), 7),
                1e-4)
          << shape.width;
    }
  });
}

TEST(Int8Ops, EveryInstructionSetRoundsToTheNearestStep) {
  on_every_int8_set([](const Int8Ops& ops) {
    Random random(2);
    for (const int width : {16, 128, 272}) {
      constexpr int kRows = 39;
      std::vector<float> input(static_cast<std::size_t>(kRows) * width);
      std::ranges::generate(input, [&] { return 8 * random.uniform() - 4; });
      // Nothing is left of this row, so the factor that scales it is huge.
      std::fill_n(input.begin(), width, -1e6F);
      QuantisedRows room(kRows, width);
      QuantisedRows plain_room(kRows, width);
      const Int8Rows rows = room.first(kRows);
      plain_int8_ops().quantise(input.data(), width, plain_room.first(kRows));
      ops.quantise(input.data(), width, rows);
      for (int row = 0; row < kRows; ++row) {
        EXPECT_NEAR(rows.scales[row] / plain_room.first(kRows).scales[row], 1, 1e-5);
        for (int i = 0; i < width; ++i) {
          ASSERT_NEAR(rows.inputs[input_index(width, row, i)],
                      std::max(0.0F, input[row * width + i]) / rows.scales[row], 0.501);
        }
      }
    }
  });
}

// A 16-bit sum is at its largest where the inputs and a column's weights point the same way.
TEST(Kernel, InInt8NoSumOverflows) {
  const Game game;
  for (const int active : {1, 2, 37, 256, 600}) {
    Weights weights = initial_weights(game, {600, 0}, 0);
    const auto is_active = [&](int input) { return input < active && input % kQuad < 2; };
    std::vector<float>& embedding = weights.arrays.at(kEmbedding).values;
    for (int i = 0; i < std::ssize(embedding); ++i) embedding[i] = is_active(i % 600) ? 0.04F : 0;
    Array& head = weights.arrays.at("head.weight");
    std::ranges::fill(head.values, 0.0F);
    for (int input = 0; input < 600; ++input) {
      head.values[input * head.shape[1]] = is_active(input) ? 4 / static_cast<float>(active) : 0;
    }
    on_every_int8_set([&](const Int8Ops& ops) {
      EXPECT_LT(widest_gap(game, int8_evaluators(weights, game, ops, simd_row_ops()),
                           float_evaluators(weights, game, simd_row_ops()), 5),
                0.03)
          << active;
    });
  }
}

TEST(Kernel, Int8IsCloseToFloatAlsoWithAnOutlyingWeight) {
  const Game game;
  Weights weights = lively_weights(game, {}, 2);
  for (const float outlier : {0.5F, -3.5F}) {
    weights.arrays.at("layers.0.weight").values[5] = outlier;
    const float gap =
        widest_gap(game, int8_evaluators(weights, game, plain_int8_ops(), plain_row_ops()),
                   float_evaluators(weights, game, simd_row_ops()), 100);
    EXPECT_GT(gap, 0);
    EXPECT_LT(gap, 0.05);
  }
}

TEST(Kernel, AnAnswerDoesNotDependOnTheRestOfTheBatch) {
  const Game game;
  Random random(3);
  const Weights weights = lively_weights(game, {32, 2}, 3);
  const std::vector<State> states = unfinished_positions(game, 70, random);
  for (const EvaluatorFactory& kernel : {float_evaluators(weights, game, simd_row_ops()),
                                         evaluators_of(weights, game, Arithmetic::kFastest)}) {
    const auto evaluator = kernel();
    std::vector<Prediction> singly;
    for (const State& state : states) singly.push_back(predict(game, *evaluator, {&state, 1})[0]);
    EXPECT_EQ(widest_gap(singly, predict(game, *evaluator, states)), 0);
  }
}

TEST(Kernel, AValueIsTheSameWithAndWithoutTheMoves) {
  const Game game;
  Random random(5);
  const std::vector<State> states = unfinished_positions(game, 20, random);
  for (const NetworkShape& shape : kShapes) {
    const Weights weights = lively_weights(game, shape, 5);
    for (const Arithmetic arithmetic : {Arithmetic::kFloat, Arithmetic::kFastest}) {
      const auto network = evaluators_of(weights, game, arithmetic)();
      for (const State& state : states) {
        Query query{&state};
        network->evaluate({&query, 1});
        EXPECT_EQ(query.value.margin, predict(game, *network, {&state, 1})[0].value.margin)
            << shape.width;
      }
    }
  }
}

TEST(ValueCache, GivesTheNetworksOwnValuesAlsoAfterAnUpdate) {
  for (const char* const name : {"standard", "any-stones", "ring"}) {
    const Game game = load_game(name);
    Random random(4);
    const std::vector<State> states = unfinished_positions(game, 2000, random);
    const auto values = [&](Evaluator& evaluator) {
      std::vector<Value> all;
      for (const State& state : states) {
        Query query{&state};
        evaluator.evaluate({&query, 1});
        all.push_back(query.value);
      }
      return all;
    };
    for (const int update : {1, 2}) {
      const Weights weights = lively_weights(game, {16, 1, "mlp", update == 2}, update);
      const EvaluatorFactory kernel = evaluators_of(weights, game, Arithmetic::kFastest);
      const auto cache = cached_evaluators(weights, game)();
      const std::vector<Value> uncached = values(*kernel());
      EXPECT_TRUE(values(*cache) == uncached) << name;
      EXPECT_TRUE(values(*cache) == uncached) << name;
    }
  }
}

}  // namespace
}  // namespace boxilies::mlp
