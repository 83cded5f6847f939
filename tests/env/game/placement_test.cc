#include "env/game/placement.h"

#include <gtest/gtest.h>

#include <map>
#include <tuple>

#include "env/game/rules.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

Placement plain_placement(const Game& game, const State& state, Move move) {
  const Stone stone = game.my_stone(state, move.slot).turned(move.turns);
  const Bits captured = captured_by(game, state, move);
  std::uint8_t captures = 0;
  std::array<int, kSides> exposed{};
  for (int side = 0; side < kSides; ++side) {
    const int other = game.neighbour(move.cell, side);
    if (other == kNoCell) continue;
    if (contains(captured, other)) captures |= bit(side);
    if (contains(state.empty, other)) exposed[side] = stone.arrows(side);
  }
  return {move, captures, Stone(exposed[0], exposed[1], exposed[2], exposed[3])};
}

TEST(Placement, AgreesWithThePlainRules) {
  Random random(5);
  for (int trial = 0; trial < 200; ++trial) {
    const Game game = random_game(random, trial < 10 ? kMaxCells : 12);
    const State state = random_position(game, random.below(game.length()), random);
    using Future = std::tuple<Stone, int, int, Stone>;
    const auto future_of = [&](const Placement& placement) {
      const Stone kind = canonical(game.my_stone(state, placement.move.slot), game.spec().rotation);
      return Future(kind, placement.move.cell, placement.captures, placement.exposed);
    };
    std::map<Future, Move> lowest_actions;
    for (const Move move : legal_moves(game, state)) {
      const Future future = future_of(plain_placement(game, state, move));
      ASSERT_EQ(future_of(placement_of(game, state, move)), future);
      lowest_actions.emplace(future, move);
    }

    std::vector<Placement> distinct(1);
    append_distinct_placements(game, state, distinct);
    ASSERT_EQ(distinct.size(), 1 + lowest_actions.size());
    for (const Placement& placement : std::span(distinct).subspan(1)) {
      ASSERT_EQ(placement.move, lowest_actions.at(future_of(placement)));
      lowest_actions.erase(future_of(placement));
    }
  }
}

TEST(Placement, TheLastMoveInClosedFormEqualsMinimax) {
  Random random(6);
  for (int trial = 0; trial < 500; ++trial) {
    const Game game = random_game(random, 16);
    const State state = random_position(game, game.length() - 1, random);
    ASSERT_EQ(margin_after_last_move(game, state), minimax(game, state));
  }
}

}  // namespace
}  // namespace boxilies
