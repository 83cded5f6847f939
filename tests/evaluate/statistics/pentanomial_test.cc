#include "evaluate/statistics/pentanomial.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "env/base/random.h"

namespace boxilies {
namespace {

using Shares = std::array<double, 5>;

void add_pairs(Pentanomial& pairs, int number, const Shares& shares, Random& random) {
  for (; number > 0; --number) {
    int bin = 0;
    for (double left = random.uniform() - shares[0]; left > 0 && bin < 4;) left -= shares[++bin];
    ++pairs[bin];
  }
}

// How often each decision comes, if the test is asked after every 25 pairs.
std::array<double, 4> decisions_of(const Shares& shares, int most_pairs) {
  constexpr int kMatches = 1000;
  std::array<double, 4> decisions{};
  Random random(1);
  for (int match = 0; match < kMatches; ++match) {
    Pentanomial pairs{};
    while (pairs_in(pairs) < most_pairs && decide(pairs) == Decision::kUndecided) {
      add_pairs(pairs, 25, shares, random);
    }
    decisions[static_cast<int>(decide(pairs))] += 1.0 / kMatches;
  }
  return decisions;
}

TEST(Pentanomial, ManyPairsGiveTheNormalInterval) {
  const Estimate score = score_of({1000, 2000, 4000, 2000, 1000}, 10'000);
  EXPECT_EQ(score.value, 0.5);
  EXPECT_NEAR(score.high - 0.5, 1.96 * std::sqrt(0.075 / 10'000), 1e-5);
  EXPECT_NEAR(score_of({1000, 2000, 4000, 2000, 1000}, 2500).high - 0.5, 2 * (score.high - 0.5),
              1e-4);
}

TEST(Pentanomial, PairsThatAllAgreeStillHaveAnInterval) {
  EXPECT_NEAR(score_of({0, 0, 0, 0, 100}, 100).low, std::pow(0.05, 0.01), 1e-9);
  EXPECT_EQ(score_of({0, 0, 0, 0, 100}, 100).high, 1);
  EXPECT_EQ(score_of({100, 0, 0, 0, 0}, 100).low, 0);
  EXPECT_NEAR(score_of({0, 0, 100, 0, 0}, 100).low, std::pow(0.05, 0.01) / 2, 1e-9);
  EXPECT_EQ(score_of({}, 0).samples, 0);
}

TEST(Pentanomial, TheIntervalCoversRareResultsToo) {
  Random random(1);
  for (const Shares& shares :
       {Shares{0, 0, 0.97, 0, 0.03}, Shares{0.01, 0, 0.98, 0, 0.01}, Shares{0, 0, 0.05, 0, 0.95}}) {
    const double truth = shares[2] / 2 + shares[4];
    int covered = 0;
    for (int match = 0; match < 400; ++match) {
      Pentanomial pairs{};
      add_pairs(pairs, 100, shares, random);
      const Estimate score = score_of(pairs, 100);
      covered += score.low <= truth && truth <= score.high ? 1 : 0;
    }
    EXPECT_GE(covered, 0.92 * 400) << truth;
  }
}

TEST(SequentialTest, SeldomNamesOneOfTwoEqualPlayers) {
  for (const Shares& shares : {Shares{0.25, 0, 0.5, 0, 0.25}, Shares{0.02, 0, 0.98 - 0.04, 0.04, 0},
                               Shares{0.1, 0.2, 0.4, 0.2, 0.1}}) {
    const auto [undecided, stronger, weaker, equal] = decisions_of(shares, 5000);
    EXPECT_LE(stronger, kDecisionError / 2);
    EXPECT_LE(weaker, kDecisionError / 2);
  }
}

TEST(SequentialTest, SeldomCallsPlayersEqualWhoAreTenEloApart) {
  const auto [undecided, stronger, weaker, equal] =
      decisions_of({0.01, 0, 0.9512, 0, 0.0388}, 5000);
  EXPECT_LE(equal, kDecisionError);
  EXPECT_GT(stronger, 0.9);
}

TEST(SequentialTest, FindsAModestLeadSoon) {
  EXPECT_GT(decisions_of({0.16, 0, 0.48, 0, 0.36}, 300)[static_cast<int>(Decision::kStronger)],
            0.9);
}

}  // namespace
}  // namespace boxilies
