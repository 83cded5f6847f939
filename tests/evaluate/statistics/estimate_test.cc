#include "evaluate/statistics/estimate.h"

#include <gtest/gtest.h>

#include <vector>

#include "env/base/random.h"

namespace boxilies {
namespace {

// About normal.
std::vector<Estimate> drawn_runs(int runs, double deviation, Random& random) {
  std::vector<Estimate> spread;
  for (int run = 0; run < runs; ++run) {
    double sum = -6;
    for (int term = 0; term < 12; ++term) sum += random.uniform();
    spread.push_back({sum * deviation, sum * deviation, sum * deviation});
  }
  return spread;
}

TEST(MeanOfRuns, OneInTwentyDifferencesBetweenEqualSettingsShows) {
  constexpr int kTrials = 4000;
  Random random(1);
  for (const double deviation : {1, 3}) {
    int covered_means = 0;
    int covered_differences = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const std::vector<Estimate> one = drawn_runs(3, 1, random);
      const Estimate mean = mean_of_runs(one);
      const Estimate difference = difference_of_runs(one, drawn_runs(3, deviation, random));
      covered_means += static_cast<int>(mean.low < 0 && mean.high > 0);
      covered_differences += static_cast<int>(difference.low < 0 && difference.high > 0);
    }
    EXPECT_NEAR(covered_means, 0.95 * kTrials, 0.015 * kTrials);
    EXPECT_NEAR(covered_differences, 0.95 * kTrials, 0.02 * kTrials);
  }
}

TEST(MeanOfRuns, RunsThatAgreeByChanceKeepTheErrorOfTheirGrades) {
  std::vector<Estimate> runs = {{1, 0.8, 1.2}};
  EXPECT_EQ(difference_of_runs(runs, runs).samples, 0);
  runs.push_back({1, 0.8, 1.2});
  EXPECT_LT(mean_of_runs(runs).low, 0.8);
}

}  // namespace
}  // namespace boxilies
