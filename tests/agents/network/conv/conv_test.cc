#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "agents/io/bot_file.h"
#include "agents/network/conv/features.h"
#include "agents/network/prediction.h"
#include "agents/players/bot.h"
#include "env/game/sets/distribution.h"
#include "env/game/symmetry.h"
#include "env/io/game_file.h"
#include "tests/agents/evaluators.h"
#include "tests/support/instruction_sets.h"

namespace boxilies {
namespace {

Prediction master_on(const Game& game, const State& state,
                     Arithmetic arithmetic = Arithmetic::kFloat) {
  return predict(game, *evaluators_of(master_bot(), game, arithmetic)(), {&state, 1}).front();
}

// The game mirrored along its diagonal, with the hands in reverse order and twice the arrows.
Game disguised(const Game& game) {
  GameSpec spec = game.spec();
  std::swap(spec.columns, spec.rows);
  spec.holes = 0;
  for (const int cell : Members(game.spec().holes)) {
    spec.holes |= bit(cell % game.columns() * game.rows() + cell / game.columns());
  }
  spec.stone_rule = StoneRule::kFree;
  for (Hand& hand : spec.hands) {
    std::ranges::reverse(hand);
    for (NamedStone& entry : hand) {
      const auto [north, east, south, west] = entry.stone.sides();
      entry.stone = {2 * west, 2 * south, 2 * east, 2 * north};
    }
  }
  return Game(spec);
}

TEST(Conv, SeesNoDirectionNoSlotAndNoNumberOfArrows) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    // The largest boards have hands of more than 16 stones.
    const int least = round % 4 == 0 ? 7 : 1;
    const Game game =
        draw_game({.min_side = least, .max_side = std::max(least, 5), .max_arrows = 7}, random)
            .unpack();
    const Game other = disguised(game);
    const auto image = [&](const State& state, Move move) {
      return Move(game.hand_size(state.seat()) - 1 - move.slot, 0,
                  move.cell % game.columns() * game.rows() + move.cell / game.columns());
    };
    State state = game.start(0);
    State twin = other.start(0);
    for (int plies = random.below(game.length()); plies > 0; --plies) {
      Move move = random_move(game, state, random);
      move.turns = 0;
      play(other, twin, image(state, move));
      play(game, state, move);
    }
    const Prediction one = master_on(game, state);
    const Prediction two = master_on(other, twin);
    ASSERT_NEAR(one.value.margin, two.value.margin, 1e-3);
    for (const Move move : legal_moves(game, state)) {
      if (move.turns != 0) continue;
      ASSERT_NEAR(one.policy[game.action_of(move)], two.policy[other.action_of(image(state, move))],
                  1e-4);
    }
  }
}

TEST(Conv, ItsKernelsAgreeOnEveryInstructionSet) {
  on_every_instruction_set([] {
    Random random(2);
    double error_in_bytes = 0;
    constexpr int kPositions = 40;
    for (int round = 0; round < kPositions; ++round) {
      const Game game = random_game(random, 30);
      const State state = random_position(game, random.below(game.length()), random);
      const Prediction plain = master_on(game, state, Arithmetic::kPlainFloat);
      const Prediction fast = master_on(game, state);
      ASSERT_NEAR(fast.value.margin, plain.value.margin, 1e-3);
      for (int action = 0; action < game.action_count(); ++action) {
        ASSERT_NEAR(fast.policy[action], plain.policy[action], 1e-4);
      }
      error_in_bytes +=
          std::abs(master_on(game, state, Arithmetic::kFastest).value.margin - plain.value.margin);
    }
    EXPECT_LT(error_in_bytes / kPositions, 0.1);
  });
}

TEST(Conv, PositionsOfDifferentGamesShareABatchAndACache) {
  Random random(3);
  std::vector<Game> games;
  std::vector<State> states;
  for (int i = 0; i < 100; ++i) {
    // At the start, small games differ in nothing but their stones.
    const Game& game =
        games.emplace_back(draw_game({.max_side = i % 2 == 0 ? 8 : 2}, random).unpack());
    states.push_back(random_position(game, i % 2 == 0 ? random.below(game.length()) : 0, random));
  }
  const auto shared = cached_evaluators(master_bot(), Game())();
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<Query> queries(games.size());
    for (std::size_t i = 0; i < games.size(); ++i) {
      queries[i] = {.state = &states[i], .game = &games[i]};
    }
    shared->evaluate(queries);
    for (std::size_t i = 0; i < games.size(); ++i) {
      ASSERT_EQ(queries[i].value, master_on(games[i], states[i], Arithmetic::kFastest).value);
    }
  }
}

// A search asks for a position's value, and for its moves some time later. The kernel may recall
// its work, or have forgotten it.
TEST(Conv, AnAnswerDoesNotDependOnWhatWasAskedBefore) {
  for (const Arithmetic arithmetic : {Arithmetic::kFloat, Arithmetic::kFastest}) {
    Random random(5);
    const auto used = evaluators_of(master_bot(), Game(), arithmetic)();
    for (int round = 0; round < 24; ++round) {
      const Game game = draw_game({.min_side = 2 + round % 7}, random).unpack();
      const std::vector<State> states = unfinished_positions(game, 1 + random.below(40), random);
      std::vector<Query> values;
      for (const State& state : states) values.push_back({.state = &state, .game = &game});
      used->evaluate(values);
      for (int question = 0; question < 3; ++question) {
        const State& state = states[random.below(static_cast<int>(states.size()))];
        std::vector<Placement> moves;
        append_distinct_placements(game, state, moves);
        const auto answer_of = [&](Evaluator& evaluator) {
          std::vector<float> logits(moves.size());
          Query query = {.state = &state, .moves = moves, .logits = logits, .game = &game};
          evaluator.evaluate({&query, 1});
          return std::pair(query.value, logits);
        };
        ASSERT_EQ(answer_of(*used), answer_of(*evaluators_of(master_bot(), game, arithmetic)()));
      }
    }
  }
}

TEST(Conv, ItsNodesAreTheEmptyCellsAndTheStonesThatCanBeCaptured) {
  Random random(4);
  for (int round = 0; round < 200; ++round) {
    const Game game = random_game(random, 40);
    const State state = random_position(game, random.below(game.length()), random);
    State passed = state;
    std::swap(passed.mine, passed.theirs);
    std::swap(passed.my_hand, passed.their_hand);
    ++passed.ply;
    Bits nodes = state.empty;
    for (const State& either : {state, passed}) {
      for (const Move move : legal_moves(game, either)) nodes |= captured_by(game, either, move);
    }
    conv::Batch batch;
    batch.add(game, state);
    ASSERT_EQ(batch.nodes(), count(nodes));
    ASSERT_LT(std::ranges::max(batch.node_features), conv::node_row::kCount);
    ASSERT_LT(std::ranges::max(batch.stone_features), conv::stone_row::kCount);
    ASSERT_LT(std::ranges::max(batch.position_features), conv::position_row::kCount);
  }
}

TEST(Master, PlaysTheOddestGames) {
  GameSpec huge = {.columns = 8, .rows = 8, .stone_rule = StoneRule::kFree};
  for (int seat = 0; seat < 2; ++seat) {
    huge.hands[seat].clear();
    for (int i = 0; i < kMaxHand; ++i) {
      huge.hands[seat].push_back({{i % 16, i / 16, seat, 15 - i % 7}});
    }
  }
  for (const Game& game :
       {Game(huge), parse_game("board: 1x2", "test"), parse_game("board: [.x., xxx, .x.]", "test"),
        parse_game("{board: 1x1, stone_rule: free, stones: {first: [[0, 0, 0, 0]], second: []}}",
                   "test"),
        parse_game("{board: 2x2, stone_rule: free, stones: [[0, 0, 0, 0], [0, 0, 0, 0]]}",
                   "test")}) {
    const auto player = bot_player(master_bot(), game, {4})();
    for (Line line = {.state = game.start(0)}; !line.state.is_over();) {
      const Move move = player->choose_one(line).move;
      ASSERT_TRUE(is_legal(game, line.state, move));
      extend(game, line, move);
    }
  }
}

}  // namespace
}  // namespace boxilies
