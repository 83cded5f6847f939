#include "env/game/symmetry.h"

#include <gtest/gtest.h>

#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/vector/observation.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

const std::string kMirroredSet =
    "stones: [[1,0,0,0], [1,0,1,0], [1,1,0,1], [1,1,1,1], [2,1,1,1]]\n";

std::vector<std::uint8_t> mask_of(const Game& game, const State& state) {
  std::vector<std::uint8_t> mask(game.action_count());
  write_action_mask(game, state, mask);
  return mask;
}

// Plays a random game and its image side by side.
void expect_to_commute(const Game& game, const Symmetry& symmetry, Random& random) {
  State state = game.start();
  State image = state;
  while (!state.is_over()) {
    std::vector<std::uint8_t> moved_mask(game.action_count());
    for (const Move move : legal_moves(game, state)) {
      moved_mask[game.action_of(transformed(game, symmetry, state.seat(), move))] = 1;
    }
    ASSERT_EQ(moved_mask, mask_of(game, image));

    const Move move = random_move(game, state, random);
    play(game, image, transformed(game, symmetry, state.seat(), move));
    play(game, state, move);
    for (const int cell : Members(game.open_cells())) {
      const int there = symmetry.cell[cell];
      ASSERT_EQ(contains(image.mine, there), contains(state.mine, cell));
      ASSERT_EQ(contains(image.theirs, there), contains(state.theirs, cell));
      for (int side = 0; side < kSides; ++side) {
        ASSERT_EQ(image.stones[there].arrows(symmetry.side(side)), state.stones[cell].arrows(side));
      }
    }
  }
}

TEST(Symmetry, ComesFromBoardStonesAndRotationRuleTogether) {
  const std::vector<std::pair<std::string, std::size_t>> cases = {
      {"", 4},
      {"rotation: half", 2},
      {"rotation: none", 1},
      {"board: 5x2", 2},
      {"board: [x.., ..., ...]", 1},
      {kMirroredSet, 8},
      {kMirroredSet + "rotation: none", 2},
      {kMirroredSet + "board: 5x2", 4},
      {kMirroredSet + "board: [x.., ..., ...]", 2},
      {"stones: {first: [[1,0,0,0], [1,0,1,0], [1,1,0,1], [1,1,1,1], [2,1,1,1]]}", 4},
      {"stones: random", 8}};
  for (const auto& [text, expected] : cases) {
    const std::vector<Symmetry> symmetries = symmetries_of(parse_game(text, "test"));
    ASSERT_EQ(symmetries.size(), expected) << text;
    EXPECT_FALSE(symmetries[0].mirrors);
    EXPECT_EQ(symmetries[0].turns, 0);
  }
}

TEST(Symmetry, EachCommutesWithMovesAndMask) {
  Random random(4);
  std::vector<Game> games = {
      load_game("standard"), load_game("ring"), load_game("half-turn"),
      parse_game(kMirroredSet, "test"), parse_game(kMirroredSet + "board: 5x2", "test"),
      // These stones are one another's images, so the slots change places.
      parse_game("{board: 2x2, stone_rule: free, stones: [[2,1,0,0], [1,2,0,0], [1,0,0,0]]}",
                 "test"),
      parse_game("{board: 2x2, stone_rule: free, rotation: none,"
                 " stones: [[1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]]}",
                 "test")};
  for (int i = 0; i < 60; ++i) games.push_back(random_game(random, 9));
  for (const Game& game : games) {
    SCOPED_TRACE(game_to_json(game.spec()));
    for (const Symmetry& symmetry : symmetries_of(game)) expect_to_commute(game, symmetry, random);
  }
}

}  // namespace
}  // namespace boxilies
