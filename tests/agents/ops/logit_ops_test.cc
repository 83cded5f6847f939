#include "agents/ops/logit_ops.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "env/base/random.h"
#include "tests/support/instruction_sets.h"

namespace boxilies {
namespace {

// What lies past `size` is there to be ignored.
std::vector<float> logits_and_padding(int size, float spread, Random& random) {
  std::vector<float> logits(padded(size), size % 2 == 0 ? NAN : 1e30F);
  std::generate_n(logits.begin(), size, [&] { return spread * (random.uniform() - 0.5F); });
  return logits;
}

TEST(LogitOps, EveryInstructionSetAgreesWithThePlainLoops) {
  on_every_instruction_set([] {
    const LogitOps plain = plain_logit_ops();
    const LogitOps simd = simd_logit_ops();
    Random random(1);
    for (const int size : {1, 2, 7, 15, 16, 17, 72, 181}) {
      for (const float spread : {0.0F, 4.0F, 200.0F}) {
        std::vector<float> logits = logits_and_padding(size, spread, random);
        EXPECT_EQ(simd.largest(logits.data(), size), plain.largest(logits.data(), size));
        const Value value = simd.expected_value(logits.data(), size, -6);
        const Value plain_value = plain.expected_value(logits.data(), size, -6);
        EXPECT_NEAR(value.outcome, plain_value.outcome, 1e-5);
        EXPECT_NEAR(value.margin, plain_value.margin, 1e-3);

        std::vector<float> plain_logits = logits;
        std::vector<float> probabilities(logits.size());
        std::vector<float> plain_chances(logits.size());
        simd.softmax(logits.data(), size, 0.7F, probabilities.data());
        plain.softmax(plain_logits.data(), size, 0.7F, plain_chances.data());
        simd.add_gumbel_noise(logits.data(), size, size);
        plain.add_gumbel_noise(plain_logits.data(), size, size);
        for (int i = 0; i < size; ++i) {
          EXPECT_NEAR(probabilities[i] / plain_chances[i], 1, 1e-4);
          EXPECT_NEAR(logits[i], plain_logits[i], 1e-3);
        }
      }
    }
  });
}

TEST(LogitOps, TheLargestAfterGumbelNoiseIsASampleOfTheSoftmax) {
  constexpr std::array<float, 4> kChances = {0.1F, 0.2F, 0.3F, 0.4F};
  constexpr int kDraws = 20'000;
  const LogitOps ops = simd_logit_ops();
  Random random(2);
  std::array<int, 4> drawn{};
  for (int draw = 0; draw < kDraws; ++draw) {
    std::array<float, kRowAlignment> logits{};
    std::ranges::transform(kChances, logits.begin(), [](float chance) { return std::log(chance); });
    ops.add_gumbel_noise(logits.data(), 4, static_cast<std::uint32_t>(random()));
    ++drawn[ops.largest(logits.data(), 4)];
  }
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(1.0 * drawn[i] / kDraws, kChances[i], 0.012);
}

TEST(LogitOps, SoftmaxIsFiniteWhateverItIsGiven) {
  on_every_instruction_set([] {
    for (const LogitOps ops : {plain_logit_ops(), simd_logit_ops()}) {
      for (const float odd : {NAN, INFINITY, -INFINITY}) {
        std::array<float, kRowAlignment> logits = {odd, 1, odd};
        std::array<float, kRowAlignment> probabilities{};
        ops.softmax(logits.data(), 3, 1, probabilities.data());
        EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.begin() + 3, 0.0), 1, 1e-5)
            << odd;
        EXPECT_TRUE(std::isfinite(logits[0] + logits[1] + logits[2])) << odd;
      }
    }
  });
}

}  // namespace
}  // namespace boxilies
