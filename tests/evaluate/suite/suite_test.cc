#include "evaluate/suite/suite.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "agents/players/any_game.h"
#include "agents/players/baselines.h"
#include "env/game/placement.h"

namespace boxilies {
namespace {

TEST(Suite, ItsStoredValuesAreTheSolvers) {
  ASSERT_EQ(suite().size(), 5);
  for (const Family& family : suite()) {
    ASSERT_EQ(family.positions.size(), 250);
    const auto& [line, margin, winning] =
        std::ranges::min(family.positions, {}, [](const HardPosition& position) {
          return solving_seconds(*position.line.game, position.line.state);
        });
    Solver solver(*line.game);
    EXPECT_EQ(solver.margin(line.state), margin);
    for (const Move move : legal_moves(*line.game, line.state)) {
      ASSERT_EQ(!solver.reaches(after(*line.game, line.state, move), 0),
                std::ranges::count(winning, distinct_move_like(*line.game, line.state, move)) > 0);
    }
  }
}

TEST(Suite, NoSetHasItsGamesInAnyImage) {
  const Games any((GameDistribution()));
  for (const Family& family : suite()) {
    for (const auto& game : family.games.spec().list) {
      EXPECT_FALSE(any.contains(*game));
      EXPECT_TRUE(is_reserved(PackedGame(*game).image(true, 1)));
    }
  }
  int reserved = 0;
  Random random;
  for (int number = 0; number < 20'000; ++number) {
    ASSERT_FALSE(is_reserved(any.packed(number)));
    reserved += is_reserved(draw_game({}, random)) ? 1 : 0;
  }
  EXPECT_GT(reserved, 0);
}

TEST(Suite, NoGameWithStandardSetsIsReserved) {
  for (int first = 1; first <= kMaxHand / kSetSize; ++first) {
    for (int second = 1; second <= kMaxHand / kSetSize; ++second) {
      EXPECT_FALSE(
          is_reserved(PackedGame(Game({.hands = {standard_set(first), standard_set(second)}}))));
    }
  }
}

TEST(Suite, CancellingGivesNoFigureThatIsUnfinished) {
  const SuiteResult result =
      evaluate_suite([](const Games& games) { return player_over(games, random_player); },
                     {.check_cancelled = [] { throw Cancelled(); }});
  EXPECT_TRUE(result.is_cut_short);
  for (const FamilyResult& family : result.families) EXPECT_EQ(family.keeps_win.samples, 0);
}

}  // namespace
}  // namespace boxilies
