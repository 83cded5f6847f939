#include "env/io/drawing.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "env/game/rules.h"

namespace boxilies {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

GameSpec free_spec(int columns, int rows, const Hand& hand) {
  return {.columns = columns, .rows = rows, .hands = {hand, hand}, .stone_rule = StoneRule::kFree};
}

TEST(Drawing, ShowsArrowsOwnersHolesAndHands) {
  GameSpec spec = free_spec(3, 2, {{{1, 0, 0, 0}}, {{12, 15, 3, 10}}, {{2, 1, 0, 4}, "Hook"}});
  spec.holes = bit(5);
  const Game game(spec);
  State state = game.start();
  play(game, state, {0, 1, 0});
  play(game, state, {1, 0, 1});
  play(game, state, {1, 0, 3});
  EXPECT_EQ("\n" + draw_position(game, state, {.marked = bit(0) | bit(4)}), R"(
      a       b       c
  +-------+-------+-------+
  |       |  ^12  |       |
1 |  [X]1>|10 O 15|   .   |
  |       |  v3   |       |
  +-------+-------+-------+
  |  ^12  |       |#######|
2 |10 X 15|  [.]  |#######|
  |  v3   |       |#######|
  +-------+-------+-------+
X (first) holds:
      3
  +-------+
  |  ^2   |
  |<4 X 1>|
  |       |
  +-------+
  3: Hook
O (second) holds:
      1       3
  +-------+-------+
  |  ^1   |  ^2   |
  |   O   |<4 O 1>|
  |       |       |
  +-------+-------+
  3: Hook
O to move. X leads by 1.
)");
}

TEST(Drawing, NamesTheWinner) {
  const Game game(free_spec(2, 1, {{{0, 0, 0, 1}}}));
  const State opened = after(game, game.start(), {0, 0, 0});
  EXPECT_THAT(draw_position(game, after(game, opened, {0, 0, 1})), EndsWith("O wins by 2.\n"));
  EXPECT_THAT(draw_position(game, after(game, opened, {0, 1, 1})), EndsWith("a draw.\n"));
}

TEST(Drawing, ColourAddsOnlyEscapeCodes) {
  const Game game;
  const State state = after(game, game.start(), {2, 1, 4});
  std::string text = draw_position(game, state, {.colour = true});
  EXPECT_THAT(text, HasSubstr("\x1b["));
  for (auto at = text.find('\x1b'); at != std::string::npos; at = text.find('\x1b')) {
    text.erase(at, text.find('m', at) + 1 - at);
  }
  EXPECT_EQ(text, draw_position(game, state));
}

TEST(Drawing, TheLargestGameFitsATerminal) {
  const Game game(free_spec(8, 8, Hand(kMaxHand, {{15, 15, 15, 15}})));
  std::istringstream text(draw_position(game, after(game, game.start(), {0, 0, 63})));
  EXPECT_THAT(text.str(), HasSubstr(" 35\n"));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), 80U) << line;
}

TEST(Drawing, ANameCannotSteerTheTerminal) {
  const Game game(free_spec(2, 1, {{{1, 0, 0, 0}, "é\x1b[2J\xc2\x9b\n"}}));
  EXPECT_THAT(draw_hand(game, game.start(), 0), EndsWith("  1: é [2J  \n"));
}

}  // namespace
}  // namespace boxilies
