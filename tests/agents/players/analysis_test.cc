#include "agents/players/analysis.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "agents/io/bot_file.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

void expect_every_move_best_first(const Game& game, const State& state, const Analysis& analysis) {
  std::vector<Move> moves;
  for (const RatedMove& rated : analysis.moves) moves.push_back(rated.move);
  EXPECT_TRUE(std::ranges::is_permutation(moves, legal_moves(game, state)));
  EXPECT_TRUE(std::ranges::is_sorted(analysis.moves, std::greater(), &RatedMove::margin));
}

TEST(Analysis, AndReviewsAreExactlyAsMinimax) {
  Random random(5);
  for (int trial = 0; trial < 30; ++trial) {
    const Game game = random_game(random, 9);
    const Line line = random_line(game, std::max(0, game.length() - 3), random);
    const State& state = line.state;
    const Analysis analysis = analyse(game, state, master_bot());
    ASSERT_TRUE(analysis.exact);
    expect_every_move_best_first(game, state, analysis);
    const int best = minimax(game, state);
    for (const auto& [move, rating] : analysis.moves) {
      const int truth = -minimax(game, after(game, state, move));
      EXPECT_EQ(rating, truth);
      const Review review = review_move(game, line.state, move, master_bot());
      EXPECT_EQ(review.played.margin, truth);
      EXPECT_EQ(review.best.margin, best);
      EXPECT_EQ(review.is_mistake(), sign(truth) < sign(best));
    }
  }
}

TEST(Analysis, AnEstimateIsCalledOneAndIsFromTheMoversView) {
  // One player's stones capture every neighbour, and the other's capture nothing.
  for (const int strong : {0, 1}) {
    GameSpec spec{.columns = 8, .rows = 8, .stone_rule = StoneRule::kFree};
    spec.hands[strong] = Hand(32, {{2, 2, 2, 2}});
    spec.hands[1 - strong] = Hand(32, {{1, 1, 1, 1}});
    const Game game(spec);
    const Analysis analysis =
        analyse(game, parse_line(game, game.start(), "1@a1 1@h8").state, master_bot());
    EXPECT_FALSE(analysis.exact);
    EXPECT_GT(analysis.moves.front().margin * (strong == 0 ? 1 : -1), 20);
  }
}

TEST(Analysis, ABotEstimatesWhereTheSolverRunsOutOfTime) {
  const Game game;
  const Weights bot = initial_weights(game, {.width = 16, .layers = 1}, 1);
  const Analysis analysis = analyse(game, game.start(), bot, {.solver_seconds = 0});
  EXPECT_FALSE(analysis.exact);
  expect_every_move_best_first(game, game.start(), analysis);
  EXPECT_GT(analysis.moves.front().margin, analysis.moves.back().margin);
}

TEST(Analysis, TheLastMoveIsExactEvenWithNoTime) {
  const Game game;
  Random random(1);
  EXPECT_TRUE(
      analyse(game, random_position(game, 8, random), master_bot(), {.solver_seconds = 0}).exact);
}

}  // namespace
}  // namespace boxilies
