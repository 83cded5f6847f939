#include "evaluate/statistics/seeds.h"

#include <gtest/gtest.h>

#include "env/base/random.h"

namespace boxilies {
namespace {

// About normal.
SeedSpread drawn_runs(int runs, double deviation, Random& random) {
  SeedSpread spread;
  for (int run = 0; run < runs; ++run) {
    double sum = -6;
    for (int term = 0; term < 12; ++term) sum += random.uniform();
    spread.add({sum * deviation, sum * deviation, sum * deviation});
  }
  return spread;
}

TEST(SeedSpread, OneInTwentyDifferencesBetweenEqualSettingsShows) {
  constexpr int kTrials = 4000;
  Random random(1);
  for (const double deviation : {1, 3}) {
    int covered_means = 0;
    int covered_differences = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const SeedSpread one = drawn_runs(3, 1, random);
      const Estimate difference =
          one.minus(drawn_runs(3, deviation, random)).value_or(Estimate{1, 1, 1});
      covered_means += static_cast<int>(one.mean().low < 0 && one.mean().high > 0);
      covered_differences += static_cast<int>(difference.low < 0 && difference.high > 0);
    }
    EXPECT_NEAR(covered_means, 0.95 * kTrials, 0.015 * kTrials);
    EXPECT_NEAR(covered_differences, 0.95 * kTrials, 0.02 * kTrials);
  }
}

TEST(SeedSpread, RunsThatAgreeByChanceKeepTheErrorOfTheirGrades) {
  SeedSpread spread;
  spread.add({1, 0.8, 1.2});
  EXPECT_FALSE(spread.minus(spread));
  spread.add({1, 0.8, 1.2});
  EXPECT_LT(spread.mean().low, 0.8);
}

}  // namespace
}  // namespace boxilies
