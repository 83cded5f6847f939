#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <set>

#include "agents/io/bot_file.h"
#include "env/game/sets/distribution.h"
#include "tests/agents/evaluators.h"
#include "tests/agents/search/move_report.h"

namespace boxilies {
namespace {

// Calls visit(node, state) once for each node below the root, and for the root.
void for_each_node(const Game& game, const SearchNode& node, const State& state,
                   std::set<const SearchNode*>& seen, const auto& visit) {
  if (!seen.insert(&node).second) return;
  visit(node, state);
  for (const Edge& edge : node.tried_edges()) {
    for_each_node(game, *edge.child, after(game, state, edge.move), seen, visit);
  }
}

void for_each_node(const Game& game, const Search& search, const State& state, const auto& visit) {
  std::set<const SearchNode*> seen;
  for_each_node(game, search.root().node, state, seen, visit);
}

// Notes what it is asked.
class Recorder final : public Evaluator {
 public:
  explicit Recorder(const Game& game) : network_(evaluators_of(master_bot(), game)()) {}

  void evaluate(std::span<Query> batch) override {
    batches.push_back(static_cast<int>(batch.size()));
    for (const Query& query : batch) {
      if (query.moves.empty()) ++values[position_key(*query.game, *query.state)];
      fewest_empties = std::min(fewest_empties, count(query.state->empty));
    }
    network_->evaluate(batch);
  }

  std::vector<int> batches;
  std::map<std::uint64_t, int> values;
  int fewest_empties = kMaxCells;

 private:
  std::unique_ptr<Evaluator> network_;
};

TEST(SearchGraph, APositionThatManyLinesReachIsValuedOnce) {
  const Game game = square_game(4);
  Random random(1);
  const State state = random_position(game, 6, random);
  Recorder recorder(game);
  const Search search = searched(game, state, playing_settings(3000), recorder);
  for (const auto& [key, times] : recorder.values) EXPECT_EQ(times, 1);
  int nodes = 0;
  int edges = 0;
  for_each_node(game, search, state, [&](const SearchNode& node, const State&) {
    int visits = 1;
    for (const Edge& edge : node.tried_edges()) visits += edge.visits;
    EXPECT_EQ(node.visits, visits);
    ++nodes;
    edges += node.tried;
  });
  EXPECT_EQ(nodes, search.simulations() + 1);
  EXPECT_GT(edges, nodes + 100);
}

TEST(SearchGraph, AllThatIsCalledProvedEqualsTheSolver) {
  Random random(2);
  int exact = 0;
  int bounded = 0;
  int choices = 0;
  for (int round = 0; round < 120; ++round) {
    const Game game = random_game(random, 20);
    const State state =
        random_position(game, std::max(0, game.length() - 3 - random.below(5)), random);
    SearchSettings settings = playing_settings(random.below(2) == 0 ? 40 : 400);
    if (random.below(3) == 0) settings.selection = Selection::kGumbel;
    settings.endgame = std::array{0, 3, kAutoEndgame}[random.below(3)];
    settings.leaves = random.below(2) == 0 ? 1 : 16;
    Recorder network(game);
    Search search = searched(game, state, settings, network);
    Solver solver(game);
    for_each_node(game, search, state, [&](const SearchNode& node, const State& position) {
      EXPECT_EQ(node.virtual_losses, 0);
      if (node.proved_margin == SearchNode::kNothingProved) return;
      ++(node.exact ? exact : bounded);
      EXPECT_LE(node.proved_margin, solver.margin(position));
      EXPECT_TRUE(!node.exact || node.value == Value::exact(solver.margin(position)));
    });
    const Choice choice = search.choice();
    if (!choice.is_proved) continue;
    ++choices;
    EXPECT_EQ(choice.value, Value::exact(solver.margin(state)));
    EXPECT_EQ(-solver.margin(after(game, state, choice.move)), solver.margin(state));
  }
  EXPECT_GT(exact, 1000);
  EXPECT_GT(bounded, 100);
  EXPECT_GT(choices, 20);
}

TEST(SearchGraph, TheSolverTakesThePositionsWithinTheEndgame) {
  const Game game = square_game(4);
  Random random(3);
  const State state = random_position(game, 8, random);
  const auto fewest_empties = [&](int endgame) {
    SearchSettings settings = playing_settings(500);
    settings.endgame = endgame;
    Recorder recorder(game);
    searched(game, state, settings, recorder);
    return recorder.fewest_empties;
  };
  EXPECT_EQ(fewest_empties(5), 6);
  EXPECT_LT(fewest_empties(0), 4);
  EXPECT_GT(fewest_empties(kAutoEndgame), 3);
}

TEST(SearchGraph, ANodeStoresFewMovesAndInTheEndHasEachOnce) {
  const Game game;
  Random random(4);
  const State state = random_position(game, 2, random);
  // Its priors change from one question to the next.
  class Fickle final : public Evaluator {
    void evaluate(std::span<Query> batch) override {
      for (Query& query : batch) {
        query.value = {};
        for (float& logit : query.logits) logit = random_.uniform();
      }
    }
    Random random_;
  } fickle;
  int narrow = 0;
  int widened = 0;
  for_each_node(game, searched(game, state, playing_settings(8000), fickle), state,
                [&](const SearchNode& node, const State&) {
                  std::set<int> actions;
                  for (const Edge& edge : node.edges()) actions.insert(game.action_of(edge.move));
                  EXPECT_EQ(actions.size(), node.stored);
                  EXPECT_LE(node.stored, std::max(8, 4 * node.tried));
                  narrow += static_cast<int>(node.stored < node.moves);
                  widened += static_cast<int>(node.stored == node.moves && node.tried > 32);
                });
  EXPECT_GT(narrow, 10);
  EXPECT_GT(widened, 10);
}

TEST(SearchGraph, AFullGraphEndsTheSearchWithAMove) {
  const Game game = square_game(8);
  BlindEvaluator blind;
  for (const std::size_t bytes : {1, 100'000}) {
    SearchSettings settings = playing_settings(kMaxSimulations);
    settings.memory_bytes = bytes;
    Search search = searched(game, game.start(), settings, blind);
    EXPECT_LE(search.simulations(), bytes / sizeof(SearchNode));
    EXPECT_GE(search.simulations(), bytes / 500);
    EXPECT_TRUE(is_legal(game, game.start(), search.choice().move));
  }
}

TEST(SearchGraph, OnePositionFillsTheBatches) {
  const Game game = square_game(5);
  for (const Selection selection : {Selection::kPuct, Selection::kGumbel}) {
    SearchSettings settings = playing_settings(2000);
    settings.selection = selection;
    settings.leaves = 32;
    Recorder recorder(game);
    EXPECT_GT(searched(game, game.start(), settings, recorder).root().node.visits, 2000);
    EXPECT_EQ(std::ranges::max(recorder.batches), 32);
    const int questions = std::reduce(recorder.batches.begin(), recorder.batches.end());
    EXPECT_GT(questions, 24 * std::ssize(recorder.batches));
  }
}

}  // namespace
}  // namespace boxilies
