#include "agents/search/parallel_search.h"

#include <gtest/gtest.h>

#include <atomic>

#include "agents/io/bot_file.h"
#include "agents/players/options.h"
#include "env/game/sets/distribution.h"
#include "env/system/thread_pool.h"
#include "tests/agents/evaluators.h"

namespace boxilies {
namespace {

// So long that only a search's own reasons end it.
constexpr double kAges = 1e6;

void in_pool(int threads, const std::function<void(int)>& work) {
  ThreadPool(threads).run(threads, [&](int task, int /*thread*/) { work(task); });
}

ParallelSearch parallel_search(const Game& game, int simulations, int threads, int endgame = 0) {
  SearchSettings settings = playing_settings(simulations);
  settings.leaves = 8;
  settings.endgame = endgame;
  return {game, settings, evaluators_of(master_bot(), game), simd_logit_ops(), threads, in_pool};
}

TEST(ParallelSearch, ThreadsMakeTheSimulationsThatAreAskedFor) {
  const Game game = square_game(5);
  ParallelSearch parallel = parallel_search(game, 600, 4);
  for (int round = 0; round < 2; ++round) {
    const Search& search = parallel.run(game.start(), 0, {});
    EXPECT_EQ(search.simulations(), 600);
    EXPECT_GT(search.root().node.visits, 600);
    EXPECT_LT(search.root().node.visits, 1200);
    for (const Edge& edge : search.root().node.tried_edges()) {
      EXPECT_EQ(edge.child->virtual_losses, 0);
    }
  }
}

TEST(ParallelSearch, ThreadsProveWhatTheSolverDoes) {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const Game game = random_game(random, 16);
    const State state = random_position(game, std::max(0, game.length() - 4), random);
    ParallelSearch parallel = parallel_search(game, kMaxSimulations, 3, round % 2 * 3);
    const Choice choice = parallel.run(state, 0, {}).choice();
    EXPECT_TRUE(choice.is_proved);
    EXPECT_EQ(choice.value, Value::exact(Solver(game).margin(state)));
  }
}

TEST(ParallelSearch, AnyThreadCancelsAllAndTheNextSearchIsSound) {
  const Game game = square_game(5);
  ParallelSearch parallel = parallel_search(game, 300, 3);
  std::atomic<int> checks = 0;
  const auto cancel_once = [&] {
    if (++checks == 40) throw Cancelled();
  };
  EXPECT_THROW(parallel.run(game.start(), 0, kAges, cancel_once), Cancelled);
  EXPECT_EQ(parallel.run(game.start(), 0, kAges).simulations(), 300);
}

TEST(ParallelSearch, WithAClockItGoesOnFromTheLastMove) {
  const Game game = square_game(5);
  ParallelSearch parallel = parallel_search(game, 2000, 1);
  State state = game.start();
  const SearchNode* node = &parallel.run(state, 0, kAges).root().node;
  for (int ply = 0; ply < 2; ++ply) {
    const Edge best = std::ranges::max(node->tried_edges(), {}, &Edge::visits);
    play(game, state, best.move);
    node = best.child;
  }
  const int visits = node->visits;
  EXPECT_GT(visits, 1);
  // With no time, it makes no simulation of its own.
  EXPECT_EQ(parallel.run(state, 0, 0.0).root().node.visits, visits);
  // Going back to an earlier move starts anew.
  EXPECT_EQ(parallel.run(game.start(), 0, 0.0).root().node.visits, 1);
}

TEST(ParallelSearch, AKeptPositionThatTheSolverValuedStillGetsItsBestMove) {
  const Game game;
  Random random(2);
  Solver solver(game);
  for (int round = 0; round < 20; ++round) {
    ParallelSearch parallel = parallel_search(game, kEndlessSimulations, 1, 5);
    for (State state = random_position(game, 2, random); !state.is_over();) {
      const Choice choice = parallel.run(state, 0, kAges).choice();
      const int best = solver.margin(state);
      play(game, state, choice.move);
      // A proved win ends the search, even if there is a larger one.
      EXPECT_EQ(sign(-solver.margin(state)), sign(best));
      EXPECT_TRUE(!choice.is_proved || -solver.margin(state) == best);
    }
  }
}

TEST(ParallelSearch, WithNoTimeItStillGivesALegalMove) {
  const Game game = square_game(8);
  for (const int threads : {1, 2}) {
    ParallelSearch parallel = parallel_search(game, kEndlessSimulations, threads, kAutoEndgame);
    EXPECT_TRUE(is_legal(game, game.start(), parallel.run(game.start(), 0, 0.0).choice().move));
  }
}

TEST(ParallelSearch, AMoveIsDecidedOnceNoOtherCanOvertakeIt) {
  const Game game = square_game(4);
  Random random(3);
  int decided = 0;
  for (int round = 0; round < 20; ++round) {
    const State state = random_position(game, 3, random);
    ParallelSearch shorter = parallel_search(game, 500, 1);
    Search& search = shorter.run(state, 0, {});
    EXPECT_FALSE(search.is_decided(search.root().node.visits));
    if (!search.is_decided(100)) continue;
    ++decided;
    EXPECT_EQ(parallel_search(game, 540, 1).run(state, 0, {}).choice().move, search.choice().move);
  }
  EXPECT_GT(decided, 3);
}

}  // namespace
}  // namespace boxilies
