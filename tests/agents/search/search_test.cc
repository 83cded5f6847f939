#include "agents/search/search.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "agents/network/architecture.h"
#include "agents/players/bot.h"
#include "tests/agents/evaluators.h"
#include "tests/agents/search/move_report.h"

namespace boxilies {
namespace {

class EitherRule : public testing::TestWithParam<Selection> {};
INSTANTIATE_TEST_SUITE_P(Search, EitherRule, testing::Values(Selection::kGumbel, Selection::kPuct));

TEST_P(EitherRule, AWinIsFoundAndTaughtFromEachSeat) {
  const Game game;
  BlindEvaluator blind;
  Random random(1);
  for (const int ply : {6, 7, 8}) {
    for (int won = 0; won < 10;) {
      const State state = random_position(game, ply, random);
      if (minimax(game, state) != 1) continue;
      ++won;
      Search search = searched(
          game, state, {.selection = GetParam(), .simulations = 2000, .candidates = 64}, blind);
      const Choice choice = search.choice();
      EXPECT_EQ(minimax(game, after(game, state, choice.move)), -1);
      EXPECT_EQ(choice.value, Value::exact(1));
      float taught = 0;
      for (const MoveReport& move : report_of(search)) {
        if (minimax(game, after(game, state, move.move)) < 0) taught += move.probability;
      }
      EXPECT_GT(taught, 0.999F);
    }
  }
}

TEST_P(EitherRule, WhatItCallsExactEqualsMinimax) {
  BlindEvaluator blind;
  Random random(2);
  int exact = 0;
  for (int round = 0; round < 40; ++round) {
    const Game game = random_game(random, 12);
    const State state = random_position(game, std::max(0, game.length() - 3), random);
    for (const MoveReport& move :
         report_of(searched(game, state, {.selection = GetParam(), .simulations = 100}, blind))) {
      if (!move.exact) continue;
      ++exact;
      EXPECT_EQ(move.value, Value::exact(-minimax(game, after(game, state, move.move))));
    }
  }
  EXPECT_GT(exact, 50);
}

TEST_P(EitherRule, HugeLogitsAndFewMovesOrSimulationsGiveASoundPolicy) {
  const Game game;
  Random random(3);
  std::set<std::size_t> move_counts;
  for (const State& state : unfinished_positions(game, 80, random)) {
    for (const int simulations : {0, 1, 2, 16}) {
      BlindEvaluator extreme(1e4F);
      Search search = searched(
          game, state, {.selection = GetParam(), .simulations = simulations, .explores = true},
          extreme, random());
      EXPECT_LE(search.simulations(), simulations);
      EXPECT_TRUE(is_legal(game, state, search.choice().move));
      float total = 0;
      for (const MoveReport& move : report_of(search)) {
        EXPECT_GE(move.probability, 0);
        total += move.probability;
      }
      EXPECT_NEAR(total, 1, 1e-4);
      move_counts.insert(report_of(search).size());
    }
  }
  EXPECT_THAT(move_counts, testing::IsSupersetOf({1, 2}));
}

TEST_P(EitherRule, ABatchChoosesAsSingleSearchesDo) {
  const Game game;
  const EvaluatorFactory kernel = evaluators_of(lively_weights(game, {32, 1}, 4), game);
  const SearchSettings settings{.selection = GetParam(), .explores = true};
  Random random(4);
  const std::vector<State> states = unfinished_positions(game, 50, random);
  std::vector<std::uint64_t> seeds(states.size());
  std::ranges::generate(seeds, random);
  std::vector<Line> lines;
  for (const State& state : states) lines.push_back({.state = state});
  const std::vector<Choice> choices =
      bot_player(kernel, settings, game, {settings.simulations})()->choose(lines, seeds);
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Choice single = searched(game, states[i], settings, *kernel(), seeds[i]).choice();
    EXPECT_EQ(choices[i].move, single.move);
    EXPECT_EQ(choices[i].value, single.value);
  }
}

TEST_P(EitherRule, TheSeedMattersOnlyWhenItExplores) {
  const Game game;
  BlindEvaluator blind;
  const auto openings = [&](bool explores) {
    std::set<int> actions;
    for (int seed = 0; seed < 20; ++seed) {
      const SearchSettings settings{.selection = GetParam(), .explores = explores};
      actions.insert(
          game.action_of(searched(game, game.start(), settings, blind, seed).choice().move));
    }
    return actions.size();
  };
  EXPECT_EQ(openings(false), 1);
  EXPECT_GT(openings(true), 10);
}

TEST(Search, GumbelHalvesSixteenCandidatesAsPublished) {
  const Game game;
  BlindEvaluator blind;
  std::vector<int> visits;
  for (const MoveReport& move :
       report_of(searched(game, game.start(), {.simulations = 64, .candidates = 16}, blind))) {
    if (move.visits > 0) visits.push_back(move.visits);
  }
  std::ranges::sort(visits, std::greater());
  EXPECT_THAT(visits, testing::ElementsAre(15, 15, 7, 7, 3, 3, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1));
}

TEST(Search, TheTemperatureDividesTheLogits) {
  const Game game;
  BlindEvaluator uneven(1);
  const std::vector<MoveReport> moves =
      report_of(searched(game, game.start(), {.simulations = 0, .prior_temperature = 2}, uneven));
  const auto [least, most] = std::ranges::minmax(moves, {}, &MoveReport::prior);
  EXPECT_NEAR(most.prior / least.prior, std::exp(1.0F), 1e-4);
}

TEST(Search, OptimismLeansAValueToTheBestReply) {
  // The first player is thought to win while a1 is empty, and to lose once it is not.
  class CornerJudge final : public Evaluator {
    void evaluate(std::span<Query> batch) override {
      for (Query& query : batch) {
        const bool first_wins = contains(query.state->empty, 0);
        query.value.outcome = first_wins == (query.state->seat() == 0) ? 0.9F : -0.9F;
        std::ranges::fill(query.logits, 0.0F);
      }
    }
  } judge;
  const Game game;
  const auto outcome = [&](float optimism) {
    const SearchSettings settings{
        .selection = Selection::kPuct, .simulations = 3000, .optimism = optimism, .c_puct = 100};
    return searched(game, game.start(), settings, judge).choice().value.value_or(Value()).outcome;
  };
  // The second player can always take a1, but so bold a search visits all replies alike.
  EXPECT_GT(outcome(0), 0);
  EXPECT_LT(outcome(2), outcome(0) - 0.5F);
}

TEST(Search, AMoveProvedToLoseLowersAValueAtOnce) {
  SearchGraph graph;
  graph.reset(Game(), {});
  SearchNode& lost = graph.add_node();
  graph.set_exact(lost, 1);
  SearchNode& node = graph.add_node();
  graph.set_first_value(node, {.outcome = 0.8F});
  graph.add_edges(node, std::array{Edge{.child = &lost, .visits = 1}, Edge()});
  node.moves = 2;
  node.tried = 1;
  graph.update(node);
  EXPECT_FALSE(node.exact);
  EXPECT_FLOAT_EQ(node.value.outcome, (0.8F - 1) / 2);
}

TEST(Search, AValueThatIsNoNumberStopsIt) {
  class Broken final : public Evaluator {
    void evaluate(std::span<Query> batch) override { batch[0].value.outcome = NAN; }
  } broken;
  const Game game;
  EXPECT_THROW(searched(game, game.start(), {}, broken), EvaluatorError);
}

}  // namespace
}  // namespace boxilies
