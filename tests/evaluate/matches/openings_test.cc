#include "evaluate/matches/openings.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "env/io/game_file.h"
#include "evaluate/play_out.h"
#include "tests/evaluate/players.h"

namespace boxilies {
namespace {

std::vector<std::uint64_t> keys_of(const Game& game, const std::vector<Line>& lines) {
  std::vector<std::uint64_t> keys(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) keys[i] = line_key(game, lines[i]);
  return keys;
}

TEST(BalancedOpenings, AreWithinACaptureOfEitherResultWhereTheSolverReaches) {
  const Game game;
  Solver solver(game);
  int first_wins = 0;
  for (const Line& line : draw_openings(game, OpeningKind::kBalanced, 20, 3, {})) {
    EXPECT_EQ(std::abs(solver.margin(line.state)), 1);
    first_wins += solver.margin(line.state) < 0 ? 1 : 0;
  }
  EXPECT_NEAR(first_wins, 10, 3);
}

// Judged by the solver, which has no part in choosing them.
TEST(BalancedOpenings, AreCloserThanRandomOnesWhereItDoesNot) {
  const Game game = load_game("four-by-four");
  ASSERT_GT(first_solvable_ply(game, 2e7), 7);
  const auto first_lead = [&](OpeningKind kind) {
    double sum = 0;
    for (const Line& line : draw_openings(game, kind, 12, 7, {})) {
      sum += std::abs(Solver(game).margin(line.state));
    }
    return sum;
  };
  EXPECT_LT(first_lead(OpeningKind::kBalanced), first_lead(OpeningKind::kRandom));
}

TEST(BalancedOpenings, AreVariedAndFollowTheSeedAlone) {
  for (const Game& game : {small_game(), load_game("four-by-four")}) {
    const auto draw = [&](std::uint64_t seed, int threads) {
      return keys_of(game, draw_openings(game, OpeningKind::kBalanced, 8, 2, {seed, threads}));
    };
    const std::vector<std::uint64_t> keys = draw(1, 1);
    EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 8);
    EXPECT_EQ(draw(1, 3), keys);
    EXPECT_NE(draw(2, 1), keys);
  }
}

}  // namespace
}  // namespace boxilies
