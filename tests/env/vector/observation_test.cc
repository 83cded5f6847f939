#include "env/vector/observation.h"

#include <gtest/gtest.h>

#include "env/game/notation.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

TEST(Observation, ShowsThePositionFromTheMoversView) {
  const Game game = parse_game(
      "{board: [.., x.], stone_rule: free,"
      " stones: {first: [[1,2,3,4], [5,0,0,0]], second: [[6,7,8,9]]}}",
      "test");
  std::vector<std::int8_t> observation(ObservationLayout(game).size, -1);
  write_observation(game, parse_line(game, game.start(), "1@b1r90").state, observation);
  const std::vector<std::int8_t> expected = {0, 0, 0, 0, 4, 1, 2, 3,
                                             0, 0, 0, 0, 0, 0, 0, 0,  // arrows
                                             0, 0, 0, 0,              // mine
                                             0, 1, 0, 0,              // theirs
                                             1, 0, 0, 1,              // empty
                                             6, 7, 8, 9, 0, 0, 0, 0,  // my arrows
                                             0, 0, 0, 0, 5, 0, 0, 0,  // their arrows
                                             1, 0,                    // my hand
                                             0, 1,                    // their hand
                                             1};                      // seat
  EXPECT_EQ(observation, expected);
}

TEST(Observation, TheMaskMarksJustTheLegalActions) {
  Random random(7);
  for (int trial = 0; trial < 100; ++trial) {
    const Game game = random_game(random, 20);
    const State state = random_position(game, random.below(game.length() + 1), random);
    std::vector<std::uint8_t> mask(game.action_count(), 7);
    write_action_mask(game, state, mask);
    std::vector<Move> marked;
    for (int action = 0; action < game.action_count(); ++action) {
      ASSERT_EQ(mask[action], is_legal(game, state, game.move_of(action)) ? 1 : 0);
      if (mask[action] == 1) marked.push_back(game.move_of(action));
    }
    ASSERT_EQ(marked, legal_moves(game, state));
  }
}

}  // namespace
}  // namespace boxilies
