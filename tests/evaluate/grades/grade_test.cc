#include "evaluate/grades/grade.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "agents/io/names.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "evaluate/grades/positions.h"
#include "evaluate/matches/match.h"
#include "evaluate/report/text.h"
#include "tests/evaluate/players.h"
#include "tests/support/cases.h"
#include "tests/support/players.h"

namespace boxilies {
namespace {

TEST(Estimate, IntervalsMatchTheTextbook) {
  const Estimate share = share_of(81, 263);
  EXPECT_NEAR(share.low, 0.2553, 1e-4);
  EXPECT_NEAR(share.high, 0.3662, 1e-4);
  EXPECT_NEAR(share_of(20, 20).low, 0.8389, 1e-4);
  EXPECT_EQ(share_of(20, 20).high, 1);

  Tally tally;
  for (const int sample : {1, 2, 3, 6}) tally.add(sample);
  EXPECT_EQ(tally.mean().value, 3);
  EXPECT_NEAR(tally.mean().high - 3, 3.182 * 1.0801, 0.01);
}

TEST(Estimate, AFewMissesAreNotRoundedToAPerfectScore) {
  EXPECT_TRUE(percent_text(share_of(9999, 10'000)).starts_with("99.99"));
}

TEST(TestSet, MarksAreThoseThatTheCasesGive) {
  const auto [game, positions] = read_cases("standard").front();
  const PlayerFactory player = first_move_player(game);
  std::vector<Line> lines;
  Tally keeps_win;
  Tally best_margin;
  Tally margin_lost;
  for (const auto& [moves, state, margins] : positions) {
    if (state.ply < 2) continue;
    lines.push_back(parse_line(game, game.start(), moves));
    const Move move = player()->choose_one({.state = state}).move;
    const int got = std::ranges::find(margins, move, &MoveMargin::move)->margin;
    const auto [worst, best] = std::ranges::minmax(margins, {}, &MoveMargin::margin);
    if (best.margin > 0 && worst.margin < 0) keeps_win.add(got > 0 ? 1 : 0);
    best_margin.add(got == best.margin ? 1 : 0);
    margin_lost.add(best.margin - got);
  }
  const Metrics metrics = TestSet(game, lines).grade(player, 0, {}).overall;
  ASSERT_GT(metrics.keeps_win.samples, 10);
  EXPECT_EQ(metrics.keeps_win.samples, keeps_win.share().samples);
  EXPECT_EQ(metrics.keeps_win.value, keeps_win.share().value);
  EXPECT_EQ(metrics.best_margin.value, best_margin.share().value);
  EXPECT_EQ(metrics.margin_lost.value, margin_lost.mean().value);
  EXPECT_EQ(metrics.value_error.samples, 0);
}

TEST(Grade, PerfectPlayGetsFullMarks) {
  const Game game = small_game();
  const Grade grade = grade_player(game, named_player("perfect", game), {.positions = 180});
  EXPECT_EQ(grade.first_ply, 0);
  for (const TestResult& result : {grade.random_play, grade.own_games.value()}) {
    EXPECT_EQ(result.by_ply.size(), 7);
    EXPECT_EQ(result.overall.keeps_win.value, 1);
    EXPECT_EQ(result.overall.best_margin.value, 1);
    EXPECT_EQ(result.overall.value_error.samples, result.overall.positions);
    EXPECT_EQ(result.overall.value_error.value, 0);
    EXPECT_TRUE(result.worst.empty());
  }
}

TEST(Grade, MistakesAreRealAndDoNotDependOnTheThreads) {
  const Game game = small_game();
  const PlayerFactory bot = untrained_bot(game, 2);
  const Grade grade = grade_player(game, bot, {.positions = 500}, {.seed = 3});
  EXPECT_EQ(text_of(game, grade_player(game, bot, {.positions = 500}, {.seed = 3, .threads = 3})),
            text_of(game, grade));
  EXPECT_GT(grade.random_play.overall.value_error.value, 0.2);
  ASSERT_EQ(grade.random_play.worst.size(), 3);
  Solver solver(game);
  for (const Mistake& mistake : grade.random_play.worst) {
    const State& state = mistake.position.state;
    EXPECT_EQ(-solver.margin(after(game, state, mistake.played)), mistake.played_margin);
    EXPECT_EQ(-solver.margin(after(game, state, mistake.best)), mistake.best_margin);
    EXPECT_LT(mistake.played_margin, 0);
    EXPECT_GT(mistake.best_margin, 0);
  }
}

TEST(Grade, APollStopsItAndTheExamStaysSound) {
  const Game game;
  const std::vector<Line> positions = random_positions(game, 4, 100, {});
  TestSet test_set(game, positions);
  const ExecutionOptions stopping = {.check_cancelled = [polls = 0]() mutable {
    if (++polls == 30) throw std::logic_error("stop");
  }};
  EXPECT_THROW(test_set.grade(first_move_player(game), 0, stopping), std::logic_error);
  EXPECT_EQ(
      test_set.grade(first_move_player(game), 0, {}).overall.margin_lost.value,
      TestSet(game, positions).grade(first_move_player(game), 0, {}).overall.margin_lost.value);
}

}  // namespace
}  // namespace boxilies
