#include "evaluate/grades/review.h"

#include <gtest/gtest.h>

#include "agents/io/bot_file.h"
#include "env/io/game_file.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

TEST(Review, CostsAreThoseOfMinimaxAndAddUpToTheResult) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const Game game = random_game(random, 4);
    const Line line = random_line(game, game.length(), random);
    const std::vector<Review> reviews = review_game(game, line, master_bot());
    auto margin = static_cast<float>(minimax(game, game.start(line.state.deal)));
    for (int ply = 0; ply < game.length(); ++ply) {
      const State state = start_of_line(game, line, ply).state;
      const Review& review = reviews[ply];
      ASSERT_TRUE(review.exact);
      EXPECT_EQ(review.best.margin, -minimax(game, after(game, state, review.best.move)));
      EXPECT_EQ(review.best.move == line.moves[ply], review.cost() == 0);
      margin += ply % 2 == 0 ? -review.cost() : review.cost();
    }
    EXPECT_EQ(margin, margin_for(game, line.state, 0));
  }
}

TEST(Review, MarksWhatTheSolverCannotReach) {
  const Game game = load_game("five-by-five");
  Random random(1);
  const std::vector<Review> reviews =
      review_game(game, random_line(game, 2, random), master_bot(), {}, {.threads = 2});
  for (const Review& review : reviews) {
    EXPECT_FALSE(review.exact);
    EXPECT_GE(review.cost(), 0);
  }
}

}  // namespace
}  // namespace boxilies
