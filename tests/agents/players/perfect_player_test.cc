#include <gtest/gtest.h>

#include <algorithm>

#include "agents/players/baselines.h"
#include "agents/solver/solver.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "tests/support/cases.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

TEST(PerfectPlayer, PlaysABestMoveInTheCases) {
  for (const char* const name : {"standard", "boards", "triple_triad"}) {
    for (const auto& [game, positions] : read_cases(name)) {
      const std::unique_ptr<Player> player = perfect_player(game)();
      for (const auto& [moves, state, margins] : positions) {
        if (state.ply < 2) continue;  // They are slow, and their moves are picked no differently.
        const Choice choice = player->choose_one({.state = state});
        const int best = std::ranges::max(margins, {}, &MoveMargin::margin).margin;
        ASSERT_EQ(std::ranges::find(margins, choice.move, &MoveMargin::move)->margin, best)
            << moves;
        ASSERT_EQ(choice.value, Value::exact(best));
      }
    }
  }
}

TEST(PerfectPlayer, WhenLostItLeavesTheFewestWinningReplies) {
  const Game game;
  const std::unique_ptr<Player> player = perfect_player(game)();
  Solver solver(game);
  Random random(1);
  int real_choices = 0;
  for (int round = 0; round < 60; ++round) {
    const State state = random_position(game, 3 + round % 3, random);
    const Solution solution = solver.solve_all(state);
    if (solution.margin.lower > 0) continue;
    const auto winning_replies = [&](Move move) {
      return std::ranges::count_if(solver.solve_all(after(game, state, move)).moves,
                                   [](const SolvedMove& reply) { return reply.margin.lower > 0; });
    };
    std::vector<std::ptrdiff_t> counts;
    for (const auto& [move, margin] : solution.moves) {
      if (margin == solution.margin) counts.push_back(winning_replies(move));
    }
    ASSERT_EQ(winning_replies(player->choose_one({.state = state}).move), std::ranges::min(counts));
    real_choices += std::ranges::min(counts) < std::ranges::max(counts) ? 1 : 0;
  }
  EXPECT_GT(real_choices, 5);
}

TEST(PerfectPlayer, ItsMoveDoesNotDependOnWhatItSolvedBefore) {
  const Game game;
  const std::unique_ptr<Player> seasoned = perfect_player(game)();
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    const State state = random_position(game, 3 + round % 5, random);
    ASSERT_EQ(seasoned->choose_one({.state = state}, round).move,
              perfect_player(game)()->choose_one({.state = state}).move);
  }
}

TEST(PerfectPlayer, NeverGuesses) {
  const Game large = load_game("five-by-five");
  EXPECT_THROW(perfect_player(large)()->choose_one({.state = large.start()}), SolverStopped);
  EXPECT_THROW(perfect_player(Game(), {.seconds = 0})()->choose_one({.state = Game().start()}),
               SolverStopped);
}

}  // namespace
}  // namespace boxilies
