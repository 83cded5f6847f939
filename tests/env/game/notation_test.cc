#include "env/game/notation.h"

#include <gmock/gmock.h>

#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "tests/support/games.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

std::string read_back(const std::string& preset, const std::string& text) {
  const Game game = load_game(preset);
  return format_moves(game, parse_line(game, game.start(), text).moves);
}

TEST(Notation, NamesSlotColumnRowAndTurn) {
  const Game game = parse_game("board: 5x2", "test");
  EXPECT_EQ(parse_move(game, game.start(), "3@d2r270"), Move(2, 3, 8));
  EXPECT_EQ(format_move(game, Move(0, 0, 4)), "1@e1");
}

TEST(Notation, EveryLegalMoveReadsBack) {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const Game game = random_game(random, kMaxCells);
    const State state = random_position(game, random.below(game.length()), random);
    for (const Move move : legal_moves(game, state)) {
      ASSERT_EQ(parse_move(game, state, format_move(game, move)), move);
    }
  }
}

TEST(Notation, ATurnThatChangesNothingMeansTheSmallerOne) {
  EXPECT_EQ(read_back("standard", "2@a1r270 4@b1r90 1@c1r0"), "2@a1r90 4@b1 1@c1");
  EXPECT_EQ(read_back("fixed", "2@a1r180"), "2@a1");
}

TEST(Notation, ReadsMovesAsPeopleTypeThem) {
  for (const char* const typed :
       {"3@B2R90 1@A1", "  3@b2r90 \t 1@a1 \r\n", "03@b02r090 1@a1", "3@b2r90\u00A01@a1",
        "\uFEFF3@b2r90 1@a1", "3@b2r90 1@a1 # 2@c3", "# opening\r3@b2r90# best\n1@a1"}) {
    EXPECT_EQ(read_back("standard", typed), "3@b2r90 1@a1") << typed;
  }
  EXPECT_EQ(read_back("standard", " # nothing yet"), "");
}

TEST(Notation, SaysWhichMoveIsWrongAndWhy) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"standard", "1@a1 b2", "move 2, 'b2': not a move"},
      {"standard", "1@a1r", "not a move"},
      {"standard", "1@a1r-90", "not a move"},
      {"standard", "1@a12@b1", "not a move"},
      {"standard", "99999999999999999999@a1", "not a move"},
      {"standard", "0@a1", "numbered 1 to 5"},
      {"standard", "257@a1", "numbered 1 to 5"},
      {"standard", "1@a1 1@b1 1@c1", "move 3, '1@c1': stone 1 has been played"},
      {"standard", "1@d1", "from a1 to c3"},
      {"standard", "1@a0", "from a1 to c3"},
      {"standard", "1@a1 1@a1", "a1 is taken"},
      {"standard", "1@a1r45", "r90, r180 or r270"},
      {"standard", "1@a1r360", "r90, r180 or r270"},
      {"ring", "1@b2", "b2 is a hole"},
      {"half-turn", "1@a1r90", "only half turns"},
      {"fixed", "1@a1r180", "no turning"},
      {"ring", "1@a1 1@b1 2@c1 2@a2 3@c2 3@a3 4@b3 4@c3 5@b2", "move 9, '5@b2': the game is over"},
      {"standard", "\x1b(2J\u009b", "' (2J '"},
      {"standard", std::string(5000, 'z'), "zz...': not a move"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { read_back(entry[0], entry[1]); }), testing::HasSubstr(entry[2]));
  }
}

}  // namespace
}  // namespace boxilies
