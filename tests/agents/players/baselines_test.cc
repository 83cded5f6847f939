#include "agents/players/baselines.h"

#include <gtest/gtest.h>

#include <map>

#include "tests/agents/evaluators.h"

namespace boxilies {
namespace {

TEST(Baselines, RandomPlaysEveryLegalMoveAboutEquallyOften) {
  const Game game;
  Random random(1);
  const State state = random_position(game, 5, random);
  const std::vector<Move> moves = legal_moves(game, state);
  const auto player = random_player(game)();
  std::map<int, int> times;
  for (std::size_t seed = 0; seed < 200 * moves.size(); ++seed) {
    ++times[game.action_of(player->choose_one({.state = state}, seed).move)];
  }
  EXPECT_EQ(times.size(), moves.size());
  for (const Move move : moves) EXPECT_NEAR(times[game.action_of(move)], 200, 60);
}

TEST(Baselines, GreedyCapturesTheMostStones) {
  Random random(2);
  for (int round = 0; round < 30; ++round) {
    const Game game = random_game(random, 16);
    const auto player = greedy_player(game)();
    for (const State& state : unfinished_positions(game, 5, random)) {
      int most = 0;
      for (const Move move : legal_moves(game, state)) {
        most = std::max(most, count(captured_by(game, state, move)));
      }
      const Move move = player->choose_one({.state = state}, random()).move;
      ASSERT_TRUE(is_legal(game, state, move));
      EXPECT_EQ(count(captured_by(game, state, move)), most);
    }
  }
}

TEST(Baselines, RolloutsFindTheWinOfAnEndingFromEitherSeat) {
  const Game game;
  const auto player = rollout_player(game, 2000)();
  Random random(3);
  for (const int ply : {6, 7}) {
    for (int won = 0; won < 10;) {
      const State state = random_position(game, ply, random);
      if (minimax(game, state) != 1) continue;
      ++won;
      EXPECT_LT(
          minimax(game, after(game, state, player->choose_one({.state = state}, random()).move)),
          0);
    }
  }
}

}  // namespace
}  // namespace boxilies
