#include "agents/solver/solver.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "agents/io/names.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "tests/support/cases.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

// Every legal move, with no table and no shortcut. Unlike minimax it gets through seven plies.
int plain_alpha_beta(const Game& game, const State& state, int alpha = -200, int beta = 200) {
  if (state.is_over()) return margin(game, state);
  for (const Move move : legal_moves(game, state)) {
    alpha = std::max(alpha, -plain_alpha_beta(game, after(game, state, move), -beta, -alpha));
    if (alpha >= beta) break;
  }
  return alpha;
}

// The first position of a random game that is within `effort`.
State position_within(const Game& game, double effort, Random& random) {
  State state = game.start(random);
  while (count(state.empty) > 1 && solving_effort(game, state) > effort) {
    play(game, state, random_move(game, state, random));
  }
  return state;
}

SolverLimits stop_at_poll(int last) {
  return {.check_cancelled = [last, polls = 0]() mutable {
    if (++polls >= last) throw SolverStopped();
  }};
}

TEST(Solver, GivesEveryMarginOfTheCases) {
  for (const char* const name : kCaseFiles) {
    int checked = 0;
    for (const auto& [game, positions] : read_cases(name)) {
      Solver solver(game);
      for (const auto& [moves, state, margins] : positions) {
        const Solution solution = solver.solve_all(state);
        ASSERT_EQ(solution.moves.size(), margins.size());
        for (const auto& [move, margin] : margins) {
          ASSERT_EQ(std::ranges::find(solution.moves, move, &SolvedMove::move)->margin,
                    (Bounds{margin, margin}))
              << name << ": " << moves << " " << format_move(game, move);
          ++checked;
        }
      }
    }
    EXPECT_GT(checked, 0) << name;
  }
}

TEST(Solver, GivesTheKnownValuesOfWholeGames) {
  for (const auto& [text, expected] : {std::pair("{}", 1),
                                       {"rotation: half", 1},
                                       {"rotation: none", 1},
                                       {"board: ['...', '.x.', '...']", 0},
                                       {"board: 5x2", -2}}) {
    const Game game = parse_game(text, "test");
    EXPECT_EQ(Solver(game).margin(game.start()), expected) << text;
  }
}

TEST(Solver, EqualsMinimaxOnRandomBoardsStonesAndRules) {
  Random random(1);
  for (int round = 0; round < rounds(600); ++round) {
    const Game game = random_game(random, round % 10 == 0 ? kMaxCells : 12);
    const State state = position_within(game, 150, random);
    SCOPED_TRACE(game_to_json(game.spec()));
    const Solution solution = Solver(game).solve_all(state);
    const int best = minimax(game, state);
    ASSERT_EQ(solution.margin, (Bounds{best, best}));
    ASSERT_EQ(-minimax(game, after(game, state, solution.best.value())), best);
    for (const auto& [move, margin] : solution.moves) {
      const int expected = -minimax(game, after(game, state, move));
      ASSERT_EQ(margin, (Bounds{expected, expected}));
    }
  }
}

// Deep enough for the table, the symmetries and the dropping of moves. One solver serves several
// positions, so that it meets its own entries again.
TEST(Solver, EqualsAPlainSearchOfLongerGames) {
  Random random(2);
  int deep = 0;
  for (int round = 0; round < 80; ++round) {
    const Game game = random_game(random, 12);
    Solver solver(game);
    for (int position = 0; position < 3; ++position) {
      const State state = position_within(game, 4000, random);
      deep += count(state.empty) >= 6 ? 1 : 0;
      ASSERT_EQ(solver.margin(state), plain_alpha_beta(game, state)) << game_to_json(game.spec());
    }
  }
  EXPECT_GT(deep, 20);
}

// A relaxed move that is wrong in one position of a thousand shows only among so many.
TEST(Solver, EqualsAPlainSearchWhereMovesAreRelaxed) {
  Random random(8);
  for (int round = 0; round < rounds(6000); ++round) {
    const Game game = round % 2 == 0 ? random_game(random, 16) : Game({.random_stones = true});
    const int empties = std::min(game.length(), 4 + static_cast<int>(round % 20 == 1));
    const State state = random_position(game, game.length() - empties, random);
    if (solving_effort(game, state) > 4000) continue;
    ASSERT_EQ(Solver(game).margin(state), plain_alpha_beta(game, state))
        << game_to_json(game.spec());
  }
}

void expect_a_team_to_agree(const Game& game, const State& state, std::size_t bytes) {
  const Solution alone = Solver(game).solve(state);
  int calls = 0;
  Solver team(game, bytes, 3, [&](int threads, const std::function<void(int)>& work) {
    ++calls;
    run_on_new_threads(threads, work);
  });
  const Solution together = team.solve(state);
  EXPECT_EQ(together.margin, alone.margin);
  EXPECT_EQ(together.best, alone.best);
  EXPECT_GT(calls, 0);
}

TEST(Solver, ATeamAgreesWithOneSolverWhateverItsTable) {
  const Game game = load_game("four-by-four");
  Random random(9);
  for (const std::size_t bytes : {std::size_t{1} << 14, kDefaultSolverBytes}) {
    for (int round = 0; round < 3; ++round) {
      expect_a_team_to_agree(game, random_position(game, 6, random), bytes);
    }
  }
}

// Small enough for ThreadSanitizer.
TEST(Solver, ThreadsChangeNoAnswer) {
  const Game game = parse_game("{board: 5x2, rotation: half}", "test");
  expect_a_team_to_agree(game, game.start(), kDefaultSolverBytes);
}

TEST(Solver, ALimitEndsAllThreads) {
  const Game game = load_game("five-by-five");
  Solver solver(game, kDefaultSolverBytes, 3, run_on_new_threads);
  solver.limit(stop_at_poll(20));
  EXPECT_FALSE(solver.solve(game.start()).margin.is_exact());
  Random random(10);
  const State late = random_position(game, 15, random);
  solver.limit({});
  EXPECT_EQ(solver.margin(late), Solver(game).margin(late));
}

TEST(Solver, EqualHandsDoNotConfuseTheTable) {
  const Game game = parse_game(
      "{board: 3x2, stone_rule: free, rotation: half, "
      "stones: [[2,1,0,0], [2,1,0,0], [0,0,2,1], [1,1,1,1]]}",
      "test");
  Solver solver(game);
  for (const auto& [move, margin] : solver.solve_all(game.start()).moves) {
    ASSERT_EQ(margin.lower, -plain_alpha_beta(game, after(game, game.start(), move)));
  }
}

TEST(Solver, OneSolverKeepsDealsApart) {
  const Game game = load_game("any-stones");
  Solver shared(game);
  for (int round = 0; round < 60; ++round) {
    // The same cells and slots are free in each deal.
    State state = game.start(round % 7);
    for (int ply = 0; ply < 3; ++ply) play(game, state, {ply, 0, 4 * ply});
    ASSERT_EQ(shared.margin(state), Solver(game.dealt(state.deal)).margin(state));
  }
}

TEST(Solver, ATinyTableGivesTheSameMargins) {
  const Game game;
  Solver roomy(game);
  Solver cramped(game, 1000);
  Random random(4);
  for (int round = 0; round < 30; ++round) {
    const State state = random_position(game, 2, random);
    ASSERT_EQ(cramped.margin(state), roomy.margin(state));
  }
}

TEST(Solver, TheBestLineEndsWithTheMargin) {
  Random random(5);
  for (int round = 0; round < 100; ++round) {
    const Game game = random_game(random, 16);
    State state = position_within(game, 1e5, random);
    Solver solver(game);
    int expected = solver.margin(state);
    for (const Move move : solver.best_line(state)) {
      ASSERT_TRUE(is_legal(game, state, move));
      play(game, state, move);
      expected = -expected;
      ASSERT_EQ(solver.margin(state), expected);
    }
    ASSERT_TRUE(state.is_over());
    ASSERT_EQ(margin(game, state), expected);
  }
}

TEST(Solver, MostCapturesIsThatOfTheBestLegalMove) {
  Random random(6);
  for (int round = 0; round < 200; ++round) {
    const Game game = random_game(random, kMaxCells);
    const State state = random_position(game, random.below(game.length()), random);
    int most = 0;
    for (const Move move : legal_moves(game, state)) {
      most = std::max(most, count(captured_by(game, state, move)));
    }
    ASSERT_EQ(Solver(game).most_captures(state), most);
  }
}

TEST(Solver, AtALimitItGivesTrueBoundsAndStaysSound) {
  const Game game = load_game("four-by-four");
  Random random(7);
  const State state = random_position(game, 7, random);
  const Solution truth = Solver(game).solve_all(state);
  Solver solver(game);
  solver.limit(stop_at_poll(1));
  const Solution partial = solver.solve_all(state);
  EXPECT_FALSE(partial.margin.is_exact());
  EXPECT_THROW(solver.margin(state), SolverStopped);
  ASSERT_EQ(partial.moves.size(), truth.moves.size());
  for (std::size_t i = 0; i < truth.moves.size(); ++i) {
    EXPECT_LE(partial.moves[i].margin.lower, truth.moves[i].margin.lower);
    EXPECT_GE(partial.moves[i].margin.upper, truth.moves[i].margin.lower);
  }
  solver.limit({});
  EXPECT_EQ(solver.solve(state).margin, truth.margin);
}

TEST(Solver, ObeysATimeLimitOnTheLargestBoard) {
  const Game game = parse_game("{board: 8x8, stones: random}", "test");
  Solver solver(game);
  solver.limit({.seconds = 0.02});
  EXPECT_FALSE(solver.solve_all(game.start()).margin.is_exact());
}

TEST(Solver, APollMayThrow) {
  const Game game;
  Solver solver(game);
  solver.limit({.check_cancelled = [] { throw std::logic_error("stop"); }});
  EXPECT_THROW(solver.solve(game.start()), std::logic_error);
  solver.limit({});
  EXPECT_EQ(solver.margin(game.start()), 1);
}

TEST(Solver, KnowsWhichBoardsAreWithinReach) {
  EXPECT_EQ(first_solvable_ply(Game()), 0);
  EXPECT_EQ(first_solvable_ply(load_game("any-stones")), 0);
  EXPECT_EQ(first_solvable_ply(load_game("four-by-four")), 6);
}

}  // namespace
}  // namespace boxilies
