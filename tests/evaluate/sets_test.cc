#include <gtest/gtest.h>

#include "agents/io/names.h"
#include "env/io/games_file.h"
#include "evaluate/grades/grade.h"

namespace boxilies {
namespace {

PlayerFactory player_of_set(const char* name, const Games& games) {
  return load_player(parse_built_in(name), games);
}

TEST(GradeOfASet, PerfectPlayIsPerfectAndThePartsAddUp) {
  const Games games = load_games("{max_side: 3}");
  const Games small =
      load_games("[ring, '{board: 3x2, rotation: none}', '{board: 2x3, stones: random}']");
  const Grade grade = grade_player(small, player_of_set("perfect", small), {.positions = 60});
  EXPECT_EQ(grade.random_play.overall.keeps_win.value, 1);
  EXPECT_EQ(grade.random_play.overall.margin_lost.value, 0);

  const TestResult result =
      grade_player(games, player_of_set("greedy", games), {.positions = 600}).random_play;
  EXPECT_LT(result.overall.keeps_win.value, 0.8);
  EXPECT_EQ(result.overall.best_margin.samples, result.overall.games);
  EXPECT_LT(result.overall.games, 0.6 * result.overall.positions);
  int by_size = 0;
  int by_stones = 0;
  for (const auto& [size, part] : result.breakdown.by_size) by_size += part.positions;
  for (const auto& [stones, part] : result.breakdown.by_stones) by_stones += part.positions;
  EXPECT_EQ(by_size, result.overall.positions);
  EXPECT_EQ(by_stones, result.overall.positions);
  EXPECT_EQ(result.breakdown.by_stones.size(), 3);
}

TEST(GradeOfASet, IsTheSameOnAnyThreads) {
  const Games games = load_games("{max_side: 2}");
  const auto margin_lost = [&](int threads) {
    return grade_player(games, player_of_set("random", games), {.positions = 600},
                        {.threads = threads})
        .random_play.overall.margin_lost;
  };
  EXPECT_GT(margin_lost(1).value, 0);
  EXPECT_EQ(margin_lost(3), margin_lost(1));
}

// Each game has a rate of its own. Intervals over positions would miss the mean most of the time.
TEST(Tally, OverClustersAnIntervalHoldsTheMeanOfAllClusters) {
  Random random(1);
  for (const int games : {3, 10, 60}) {
    int shares_missed = 0;
    int means_missed = 0;
    constexpr int kTrials = 400;
    for (int trial = 0; trial < kTrials; ++trial) {
      Tally tally;
      for (int game = 0; game < games; ++game) {
        const float rate = 0.5F + 0.5F * random.uniform();
        for (int i = 0; i < 600 / games; ++i) tally.add(random.uniform() < rate ? 1 : 0, game);
      }
      shares_missed += static_cast<int>(tally.share().low > 0.75 || tally.share().high < 0.75);
      means_missed += static_cast<int>(tally.mean().low > 0.75 || tally.mean().high < 0.75);
    }
    EXPECT_LT(shares_missed, 0.07 * kTrials) << games;
    EXPECT_LT(means_missed, 0.09 * kTrials) << games;
  }
}

TEST(MatchOverASet, EachPairPlaysOneGameFromBothSeatsOnAnyThreads) {
  const Games games = load_games("{max_side: 4}");
  std::vector<PlayedGame> played;
  const auto match = [&](int threads) {
    played.clear();
    return play_match(
        games, player_of_set("greedy", games), player_of_set("random", games),
        {.games = 200, .on_game = [&](const PlayedGame& game) { played.push_back(game); }},
        {.threads = threads});
  };
  const Match result = match(3);
  EXPECT_EQ(match(1).margins, result.margins);
  EXPECT_GT(result.score().low, 0.6);
  EXPECT_EQ(result.games_of_set(), 100);
  int sum = 0;
  for (std::size_t i = 0; i < played.size(); ++i) {
    const Line& line = played[i].line;
    ASSERT_EQ(line.game, played[i ^ 1].line.game);
    ASSERT_TRUE(line.state.is_over() && is_consistent(*line.game, line.state));
    sum += margin_for(*line.game, line.state, played[i].seat);
  }
  EXPECT_DOUBLE_EQ(result.margin().value, sum / 200.0);
}

TEST(MatchOverASet, ManyPairsOfFewGamesSayLittleOfOtherGames) {
  const auto width = [](const char* text) {
    const Games games = load_games(text);
    const Estimate score = play_match(games, player_of_set("greedy", games),
                                      player_of_set("random", games), {.games = 600})
                               .score();
    return score.high - score.low;
  };
  EXPECT_GT(width("{max_side: 3, count: 4}"), 3 * width("{max_side: 3}"));
}

}  // namespace
}  // namespace boxilies
