#include "train/run/monitor.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "env/io/game_file.h"

namespace boxilies {
namespace {

constexpr double kSmallEffort = 0.1;

Weights untrained_weights(const Game& game, int seed) {
  return initial_weights(game, {.width = 32, .layers = 1}, seed);
}

TEST(Monitor, SearchKeepsMoreWinsThanAnUntrainedNetwork) {
  const Game game;
  const Strength strength = Monitor(game, 0.3).measure(untrained_weights(game, 1));
  EXPECT_LT(strength.keeps_win_bare.value, 0.7);
  EXPECT_GT(strength.keeps_win_search.value, strength.keeps_win_bare.value + 0.1);
  EXPECT_NEAR(strength.elo.value, 0, 250);
  EXPECT_LT(strength.mean_margin.high, -2);
  EXPECT_EQ(Monitor(game, 0.3).measure_margin(untrained_weights(game, 1)).mean_margin,
            strength.mean_margin);
}

// A resumed run has a new monitor, and must get the figures of an uninterrupted one.
TEST(Monitor, AResultDoesNotDependOnEarlierOnes) {
  for (const char* const name : {"any-stones", "four-by-four"}) {
    const Game game = load_game(name);
    Monitor used(game, kSmallEffort);
    const Strength other = used.measure(untrained_weights(game, 1));
    const Strength strength = used.measure(untrained_weights(game, 2));
    EXPECT_EQ(strength, Monitor(game, kSmallEffort).measure(untrained_weights(game, 2)));
    EXPECT_NE(strength, other);
  }
}

TEST(Monitor, APollStopsItAtAnyStageAndItStaysSound) {
  const Game game;
  const Weights weights = untrained_weights(game, 1);
  int polls_left = 1;
  const auto poll = [&] {
    if (--polls_left == 0) throw std::logic_error("stop");
  };
  Monitor monitor(game, kSmallEffort, poll);
  for (const int polls : {1, 30, 100, 300}) {
    polls_left = polls;
    EXPECT_THROW(monitor.measure(weights), std::logic_error) << polls;
  }
  EXPECT_EQ(monitor.measure(weights), Monitor(game, kSmallEffort).measure(weights));
}

TEST(Monitor, AGameWithNoWinToThrowAwayHasNoShare) {
  const Game game = parse_game("board: 1x1", "test");
  EXPECT_EQ(Monitor(game, kSmallEffort).measure(untrained_weights(game, 1)).keeps_win_bare.samples,
            0);
}

}  // namespace
}  // namespace boxilies
