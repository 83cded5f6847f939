#include "agents/players/levels.h"

#include <gmock/gmock.h>

#include "agents/io/names.h"
#include "env/io/game_file.h"
#include "evaluate/grades/grade.h"
#include "evaluate/grades/positions.h"
#include "tests/evaluate/players.h"
#include "tests/support/games.h"
#include "tests/support/players.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

TEST(Levels, EachKeepsClearlyMoreWinsThanTheOneBelow) {
  const Game game;
  TestSet test_set(game, random_positions(game, 3, 1500, {}));
  double below = 0;
  for (const char* const name : {"random", "easy", "medium", "hard"}) {
    const Estimate kept = test_set.grade(named_player(name, game), 0, {}).overall.keeps_win;
    EXPECT_GT(kept.low, below) << name;
    below = kept.high;
  }
  EXPECT_LT(below, 1);
}

// People overlook what a move allows, and seldom a capture that is there to be made.
TEST(Levels, TheirMistakesStillCapture) {
  const Game game;
  Solver solver(game);
  const auto share_of_idle_mistakes = [&](const char* name) {
    const std::unique_ptr<Player> player = named_player(name, game)();
    Random random(2);
    Tally idle;
    for (int round = 0; round < 1500; ++round) {
      const State state = random_position(game, 3 + round % 3, random);
      const Move move = player->choose_one({.state = state}, round).move;
      if (solver.most_captures(state) == 0) continue;
      if (!solver.reaches(after(game, state, move), 1 - solver.margin(state))) continue;
      idle.add(captured_by(game, state, move) == 0 ? 1 : 0);
    }
    return idle.share();
  };
  const Estimate by_chance = share_of_idle_mistakes("random");
  for (const char* const name : {"easy", "medium"}) {
    EXPECT_LT(share_of_idle_mistakes(name).high, by_chance.low / 2) << name;
  }
}

TEST(Levels, AMoveDependsOnThePositionAndTheSeedAlone) {
  Random random(3);
  for (int round = 0; round < 30; ++round) {
    const Game game = random_game(random, 7);
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    for (int ply = 0; ply < game.length(); ++ply) {
      lines.push_back(random_line(game, ply, random));
      seeds.push_back(random());
    }
    const Level level = level_at(round / 29.0);
    const std::vector<Choice> together = level_player(game, level)()->choose(lines, seeds);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      ASSERT_TRUE(is_legal(game, lines[i].state, together[i].move));
      ASSERT_EQ(level_player(game, level)()->choose_one(lines[i], seeds[i]).move, together[i].move);
    }
  }
}

TEST(Levels, BeyondTheSolverTheyFollowTheBotInTheirShareOfExactMoves) {
  const Game game = load_game("four-by-four");
  EXPECT_THAT(refusal_of([&] { level_player(game, level_at(0.4)); }),
              testing::HasSubstr("needs a trained bot"));
  EXPECT_TRUE(is_legal(game, game.start(),
                       named_player("hard", game)()->choose_one({.state = game.start()}).move));
  for (const auto& [place, share] :
       {std::pair(0.35, 0.0), {0.525, 0.15}, {0.7, 0.3}, {0.8, 0.55}, {0.9, 0.8}, {1.0, 1.0}}) {
    const auto player = level_player(game, level_at(place), first_move_player(game))();
    Tally followed;
    for (int seed = 0; seed < 400; ++seed) {
      followed.add(player->choose_one({.state = game.start()}, seed).move == Move() ? 1 : 0);
    }
    EXPECT_NEAR(followed.share().value, share, 0.08) << place;
  }
}

TEST(Levels, TheNamedOnesAndRandomLieOnTheScale) {
  const Game game;
  Random random(4);
  for (const auto& [name, number] : {std::pair("random", "level:0"),
                                     {"easy", "level:0.35"},
                                     {"medium", "level:.7"},
                                     {"hard", "level:0.90"}}) {
    const auto named = named_player(name, game)();
    const auto numbered = named_player(number, game)();
    for (int round = 0; round < 50; ++round) {
      const Line line = random_line(game, 3 + round % 6, random);
      ASSERT_EQ(named->choose_one(line, round).move, numbered->choose_one(line, round).move)
          << name;
    }
  }
  EXPECT_EQ(level_at(0.35F), level_named("easy"));
  EXPECT_EQ(level_at(0.9F), level_named("hard"));
}

TEST(Levels, EachTenthKeepsMoreWinsUpToAll) {
  const Game game;
  TestSet test_set(game, random_positions(game, 3, 1500, {}));
  double below = 0;
  for (int tenths = 0; tenths <= 10; ++tenths) {
    const PlayerFactory player = level_player(game, level_at(tenths / 10.0));
    const double kept = test_set.grade(player, 0, {}).overall.keeps_win.value;
    EXPECT_GT(kept, below) << tenths;
    below = kept;
  }
  EXPECT_EQ(below, 1);
}

TEST(Levels, OneOffTheScaleIsRefused) {
  for (const char* const text : {"level:1.01", "level:-0.1", "level:", "level:nan", "level:35%"}) {
    EXPECT_THAT(refusal_of([&] { parse_built_in(text); }), testing::HasSubstr("from 0 to 1"));
  }
  EXPECT_THAT(refusal_of([] { parse_built_in("level:0,35"); }), testing::HasSubstr("a point"));
  EXPECT_THAT(refusal_of([] { level_at(NAN); }), testing::HasSubstr("from 0 to 1"));
}

}  // namespace
}  // namespace boxilies
