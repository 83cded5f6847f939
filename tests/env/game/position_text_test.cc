#include "env/game/position_text.h"

#include <gmock/gmock.h>

#include "env/game/sets/distribution.h"
#include "env/io/game_file.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

TEST(PositionText, WithFixedStonesAndNoSetUpItIsTheMoves) {
  const Game game;
  for (const char* const moves : {"", "4@b2 3@a1r90"}) {
    EXPECT_EQ(format_position(game, parse_position(game, moves)), moves);
  }
}

TEST(PositionText, ASetUpCapturesNothingAndTheMovesAfterItDo) {
  const Game game;
  const Line line = parse_position(game, " Setup=(1@b2, 3@b1r180 2@a1*) 5@a2");
  EXPECT_EQ(line.first_ply(), 3);
  EXPECT_EQ(origin_of(line).owner_of(4), 0);
  EXPECT_EQ(origin_of(line).owner_of(0), 1);
  EXPECT_EQ(line.state.owner_of(4), 1);
  EXPECT_EQ(format_position(game, line), "setup=(1@b2 3@b1r180 2@a1*) 5@a2");
}

// From any ply of any game, whether or not the moves before it are known.
TEST(PositionText, EveryLineReadsBackWithAllItsEarlierPositions) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Game game = round % 3 == 0 ? load_game("any-stones") : draw_game({}, random).unpack();
    const State start = random_line(game, random.below(game.length() + 1), random).state;
    Line line = {.state = start};
    for (int moves = random.below(count(start.empty) + 1); moves > 0; --moves) {
      extend(game, line, random_move(game, line.state, random));
    }
    const std::string text = format_position(game, line);
    const Line read = parse_position(game, text);
    ASSERT_EQ(read.state, line.state) << text;
    ASSERT_EQ(origin_of(read), start) << text;
    ASSERT_EQ(format_position(game, read), text);
    ASSERT_EQ(origin_of(with_history(game, line.state, history_of(game, line))), start) << text;
    ASSERT_LT(text.size(), 1024);
  }
}

TEST(PositionText, MovesOfADealtGameNeedTheirDeal) {
  const Game game = load_game("any-stones");
  const auto deal_of = [&](const char* text, DealOptions deal = {}) {
    return parse_position(game, text, deal).state.deal;
  };
  EXPECT_EQ(deal_of("deal=4294967295 1@a1"), 4294967295);
  EXPECT_EQ(deal_of("1@a1", {.asked = 7}), 7);
  EXPECT_EQ(deal_of("1@a1", {.current = 7}), 7);
  EXPECT_EQ(deal_of("deal=8 1@a1", {.current = 7}), 8);
  EXPECT_EQ(deal_of(" # no move", {.fresh = 9}), 9);
  for (const char* const text : {"1@a1", "setup=(1@a1)"}) {
    EXPECT_THAT(refusal_of([&] { deal_of(text, {.fresh = 9}); }), HasSubstr("don't say which"));
  }
  EXPECT_THAT(refusal_of([&] { deal_of("deal=8", {.asked = 7}); }), HasSubstr("deal 7 was asked"));
}

TEST(PositionText, WhatCouldBeMisreadIsRefused) {
  const Game game = load_game("any-stones");
  for (const char* const text :
       {"deal=", "deal=-1", "deal=4294967296", "deal=41@a1", "deal=1,000", "deal=1 deal=2",
        "deal=1 setup=1@a1", "deal=1 setup=(1@a1", "deal=1 1@a1 setup=(2@a2)", "deal=1 1@a1*",
        "deal=1 setup=(1@a1 1@a1)"}) {
    EXPECT_THROW(parse_position(game, text), InputError) << text;
  }
  EXPECT_THAT(refusal_of([] { parse_position(Game(), "deal=1"); }), HasSubstr("fixed stones"));
}

}  // namespace
}  // namespace boxilies
