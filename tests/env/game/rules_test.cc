#include "env/game/rules.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

using Drawing = std::vector<std::string>;

Game free_game(const std::string& board, const std::string& first, const std::string& second,
               const std::string& more = "") {
  return parse_game("{stone_rule: free, board: " + board + ", stones: {first: [" + first +
                        "], second: [" + second + "]}, " + more + "}",
                    "test");
}

std::string copies(const std::string& stone, int number) {
  return number == 0 ? "" : stone + ", " + copies(stone, number - 1);
}

State played(const Game& game, const std::string& moves) {
  return parse_line(game, game.start(), moves).state;
}

// F and S are the first and the second player's stones.
Drawing owners(const Game& game, const std::string& moves) {
  const State state = played(game, moves);
  Drawing rows(game.rows());
  for (int cell = 0; cell < game.cells(); ++cell) {
    char mark = contains(state.empty, cell) ? '.' : 'x';
    if (contains(state.mine, cell)) mark = "FS"[state.seat()];
    if (contains(state.theirs, cell)) mark = "SF"[state.seat()];
    rows[cell / game.columns()] += mark;
  }
  return rows;
}

const std::string kBlank = "[0,0,0,0]";
const std::string kStar = "[1,1,1,1]";

TEST(Rules, OnlyStrictlyMoreArrowsCapture) {
  const Game game = free_game("2x1", "[0,1,0,0]", "[0,0,0,1], [0,0,0,2], [9,9,9,0]");
  EXPECT_EQ(owners(game, "1@a1 1@b1"), Drawing{"FS"});
  EXPECT_EQ(owners(game, "1@a1 2@b1"), Drawing{"SS"});
  // The weaker stone is not lost on its own turn.
  EXPECT_EQ(owners(game, "1@a1 3@b1"), Drawing{"FS"});
}

TEST(Rules, SidesGoNorthEastSouthWestAndTurnsClockwise) {
  const Game game = free_game("3x3", "[1,0,0,0], " + copies(kBlank, 4), copies(kBlank, 4));
  const std::string ring = "2@a1 1@b1 3@c1 2@a2 4@a3 3@c2 5@c3 4@b3 ";
  EXPECT_EQ(owners(game, ring + "1@b2"), (Drawing{"FFF",  //
                                                  "SFS",  //
                                                  "FSF"}));
  EXPECT_EQ(owners(game, ring + "1@b2r90"), (Drawing{"FSF",  //
                                                     "SFF",  //
                                                     "FSF"}));
  EXPECT_EQ(owners(game, ring + "1@b2r180"), (Drawing{"FSF",  //
                                                      "SFS",  //
                                                      "FFF"}));
  EXPECT_EQ(owners(game, ring + "1@b2r270"), (Drawing{"FSF",  //
                                                      "FFS",  //
                                                      "FSF"}));
}

TEST(Rules, TheFacingSideDefends) {
  const Game game = free_game("2x2", "[0,5,0,5], " + kBlank, copies(kStar, 2));
  EXPECT_EQ(owners(game, "1@a1 1@b1"), (Drawing{"FS", ".."}));
  EXPECT_EQ(owners(game, "1@a1 1@a2"), (Drawing{"S.", "S."}));
}

TEST(Rules, NothingWrapsAroundARim) {
  const Game game = free_game("3x3", copies(kBlank, 5), copies(kStar, 4));
  EXPECT_EQ(owners(game, "1@c1 1@a2"), (Drawing{"..F", "S..", "..."}));
  EXPECT_EQ(owners(game, "1@a2 1@c1"), (Drawing{"..S", "F..", "..."}));
  EXPECT_EQ(owners(game, "1@b1 1@b3"), (Drawing{".F.", "...", ".S."}));
  const Game largest = free_game("8x8", copies(kBlank, 35), copies(kStar, 35));
  EXPECT_EQ(margin(largest, played(largest, "35@h7 35@a8 1@a1 1@h1")), 0);
  EXPECT_EQ(owners(largest, "35@h8 35@g8").back(), "......SS");
}

TEST(Rules, NothingReachesAcrossAHoleOrACorner) {
  const Game game = free_game("['...', '.x.']", copies(kBlank, 3), copies(kStar, 2));
  EXPECT_EQ(owners(game, "1@a2 1@c2"), (Drawing{"...", "FxS"}));
  EXPECT_EQ(owners(game, "1@a2 1@b1"), (Drawing{".S.", "Fx."}));
}

TEST(Rules, CapturesDoNotChain) {
  const Game game = free_game("5x1", "[0,0,0,9], " + copies(kBlank, 2), kBlank + ", " + kStar);
  EXPECT_EQ(owners(game, "1@b1 1@e1 2@a1 2@c1"), Drawing{"FSS.S"});
}

TEST(Rules, AStoneChangesHandsAgainAndTheLastMoveCaptures) {
  const Game game = free_game("3x1", kBlank + ", " + kStar, kStar);
  EXPECT_EQ(owners(game, "1@b1 1@a1"), Drawing{"SS."});
  EXPECT_EQ(owners(game, "1@b1 1@a1 2@c1"), Drawing{"SFF"});
  const State end = played(game, "1@b1 1@a1 2@c1");
  EXPECT_TRUE(end.is_over());
  EXPECT_EQ(margin(game, end), -1);
  EXPECT_TRUE(legal_moves(game, end).empty());
}

TEST(Rules, OfTwoEqualStonesTheNamedOneIsUsedUp) {
  const Game game = free_game("3x1", copies(kStar, 2), kStar);
  EXPECT_EQ(format_moves(game, legal_moves(game, played(game, "2@a1 1@b1"))), "1@c1");
  EXPECT_EQ(format_moves(game, legal_moves(game, played(game, "1@a1 1@b1"))), "2@c1");
}

TEST(Rules, UnplayedStonesCountOnlyWhenAskedFor) {
  const auto result = [](const std::string& score) {
    const Game game = free_game("1x1", kBlank, copies(kBlank, 3), "score: " + score);
    return margin(game, played(game, "1@a1"));
  };
  EXPECT_EQ(result("board"), -1);
  EXPECT_EQ(result("board_and_hand"), 2);
}

TEST(Rules, ActionNumbersFollowTheFormulaWithHolesIncluded) {
  const Game game = load_game("ring");
  EXPECT_EQ(game.action_count(), 5 * 4 * 9);
  EXPECT_EQ(game.action_of(parse_move(game, game.start(), "3@c2r90")), (2 * 4 + 1) * 9 + 5);
  for (int action = 0; action < game.action_count(); ++action) {
    EXPECT_EQ(game.action_of(game.move_of(action)), action);
  }
}

TEST(Rules, RandomGamesStayConsistentAndWithinTheLargestMargin) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Game game = random_game(random, kMaxCells);
    State state = game.start();
    int expected = margin_without_captures(game, state);
    while (!state.is_over()) {
      const Move move = random_move(game, state, random);
      ASSERT_TRUE(is_legal(game, state, move));
      expected = -(expected + 2 * count(play(game, state, move)));
      ASSERT_TRUE(is_consistent(game, state));
    }
    EXPECT_EQ(state.ply, game.length());
    EXPECT_EQ(margin(game, state), expected);
    EXPECT_LE(std::abs(expected), largest_margin(game));
  }
}

TEST(Rules, TamperedStatesAreNotConsistent) {
  const Game game;
  const State sound = played(game, "4@b2 3@a1r90");
  const std::vector<void (*)(State&)> tamperings = {
      [](State& state) { state.mine |= state.theirs; },
      [](State& state) { state.empty |= bit(9); },
      [](State& state) { state.ply = 4; },
      [](State& state) { state.deal = 1; },
      [](State& state) { state.my_hand ^= 0b01001; },
      [](State& state) { state.their_hand |= bit(5); },
      [](State& state) { state.stones[4] = Stone(9, 9, 9, 9); },
      [](State& state) { state.stones[8] = Stone(1, 0, 0, 0); }};
  for (const auto tamper : tamperings) {
    State state = sound;
    tamper(state);
    EXPECT_FALSE(is_consistent(game, state));
  }
}

TEST(Rules, RandomMovesAreEquallyLikely) {
  const Game game;
  Random random(2);
  std::map<int, int> draws;
  for (int i = 0; i < 135 * 400; ++i) {
    ++draws[game.action_of(random_move(game, game.start(), random))];
  }
  EXPECT_EQ(draws.size(), 135);
  for (const auto& [action, times] : draws) EXPECT_NEAR(times, 400, 90) << action;
}

TEST(Rules, DealsDrawEveryOfficialStone) {
  const Game game = load_game("any-stones");
  std::array<std::set<Stone>, kSetSize> seen;
  for (std::uint32_t deal = 0; deal < 200; ++deal) {
    const Game fixed = game.dealt(deal);
    for (int slot = 0; slot < kSetSize; ++slot) {
      EXPECT_EQ(fixed.stone(1, slot, 0), game.stone(1, slot, deal));
      EXPECT_EQ(game.stone(0, slot, deal).total(), slot + 1);
      seen[slot].insert(canonical(game.stone(0, slot, deal), Rotation::kAny));
    }
  }
  const std::array<std::size_t, kSetSize> kinds = {1, 3, 5, 10, 14};
  for (int slot = 0; slot < kSetSize; ++slot) EXPECT_EQ(seen[slot].size(), kinds[slot]);
  EXPECT_EQ(parse_game("{board: 8x8, stones: random}", "test").slots(), kMaxHand);
}

}  // namespace
}  // namespace boxilies
