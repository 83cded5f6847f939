#include <gtest/gtest.h>

#include "agents/players/baselines.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "evaluate/matches/match.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

TEST(AlphaBetaPlayer, IsExactWhenItsBudgetReachesTheEnd) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const Game game = random_game(random, 12);
    const State state = random_position(game, std::max(0, game.length() - 6), random);
    const Move move = alpha_beta_player(game, 10'000'000)()->choose_one({.state = state}).move;
    Solver solver(game);
    EXPECT_EQ(-solver.margin(after(game, state, move)), solver.margin(state));
  }
}

TEST(AlphaBetaPlayer, AMoveDependsOnItsPositionAlone) {
  const Game game = load_game("four-by-four");
  const PlayerFactory make = alpha_beta_player(game, 2000);
  const auto used = make();
  for (Line line = {.state = game.start(0)}; !line.state.is_over();) {
    const Move move = used->choose_one(line, 1).move;
    EXPECT_EQ(move, make()->choose_one(line, 2).move);
    extend(game, line, move);
  }
}

TEST(AlphaBetaPlayer, MoreNodesPlayBetter) {
  const Game game = load_game("four-by-four");
  EXPECT_GT(
      play_match(game, alpha_beta_player(game, 5000), alpha_beta_player(game, 1), {40}).score().low,
      0.5);
}

// Ratings against it are compared across releases.
TEST(AlphaBetaPlayer, PlaysAsItAlwaysHas) {
  const Game game = load_game("four-by-four");
  const auto player = alpha_beta_player(game, kDefaultNodes)();
  Line line = {.state = game.start(0)};
  while (!line.state.is_over()) extend(game, line, player->choose_one(line).move);
  EXPECT_EQ(format_moves(game, line.moves),
            "1@a1 1@b1r270 6@c1r270 6@d1r270 2@d2 2@c2r90 3@d3 7@c3r90 8@b2r90 3@a2r90 5@d4r270 "
            "8@c4r180 10@a3 5@b3r270 7@a4 4@b4");
}

}  // namespace
}  // namespace boxilies
