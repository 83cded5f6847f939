#include "env/game/sets/games.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "env/io/game_file.h"
#include "env/io/games_file.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

// The same game, told otherwise.
PackedGame disguised(const PackedGame& game, Random& random) {
  PackedGame other = game.image(random.below(2) == 0, random.below(kSides));
  for (int seat = 0; seat < 2; ++seat) {
    const auto hand = std::span(other.stones[seat]).first(other.hand_sizes[seat]);
    std::ranges::shuffle(hand, random);
    const Bits turns = allowed_turns(static_cast<Rotation>(game.rotation));
    for (Stone& stone : hand) stone = stone.turned(nth_member(turns, random.below(count(turns))));
  }
  if (other.rows < kMaxBoardSide && random.below(2) == 0) {
    other.holes = other.holes << other.columns | lowest_bits(other.columns);
    ++other.rows;
  }
  return other;
}

TEST(Games, AGameIsKnownUnderEverySymmetryAndOrderOfItsStonesAndNoOtherIs) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const PackedGame game = draw_game({}, random);
    ASSERT_EQ(disguised(game, random).key(), game.key());
    PackedGame other = game;
    other.scoring ^= 1;
    ASSERT_NE(other.key(), game.key());
    other = game;
    other.rotation = (game.rotation + 1) % 3;
    ASSERT_NE(other.key(), game.key());
    other = game;
    other.stones[1][0] = other.stones[1][0].total() == 60 ? Stone() : Stone(15, 15, 15, 15);
    ASSERT_NE(other.key(), game.key());
  }
  // Where stones can't be turned, it matters which way they lie on the board.
  EXPECT_NE(PackedGame(load_game("{board: 3x2, rotation: none}")).key(),
            PackedGame(load_game("{board: 2x3, rotation: none}")).key());
  EXPECT_EQ(PackedGame(load_game("{board: 3x2}")).key(),
            PackedGame(load_game("{board: 2x3}")).key());
}

TEST(Games, ADistributionHoldsAndFramesAllThatItDraws) {
  Random random(2);
  for (const char* const text :
       {"any", "{max_side: 4, free_stones: 0}", "{min_side: 5, max_side: 6, hole_share: 1}",
        "{max_side: 5, square_share: 1, standard_stones: 0, official_stones: 0, max_arrows: 2}",
        "{max_side: 3, official_stones: 0, free_stones: 0, rotations: none}"}) {
    const Games games = load_games(text);
    int most_slots = 0;
    for (int round = 0; round < 3000; ++round) {
      const PackedGame game = games.packed(games.draw_number(random));
      ASSERT_TRUE(games.contains(disguised(game, random))) << text;
      ASSERT_TRUE(games.frame().holds(Frame::of(game.unpack()))) << text;
      most_slots = std::max<int>(most_slots, std::ranges::max(game.hand_sizes));
    }
    EXPECT_GE(most_slots, games.frame().slots - 2) << text;
  }
  EXPECT_FALSE(load_games("{max_side: 4}").contains(load_game("five-by-five")));
  EXPECT_FALSE(load_games("{games: any, hole_share: 0}").contains(load_game("ring")));
  EXPECT_FALSE(load_games("{games: any, free_stones: 0}").contains(load_game("triple-triad")));
  EXPECT_FALSE(load_games("{games: any, rotations: any}").contains(load_game("fixed")));
}

TEST(Games, ACountKeepsTheFirstAndTheRestIsUnseen) {
  const Games endless = load_games("{max_side: 3, seed: 5}");
  const Games first = load_games("{max_side: 3, seed: 5, count: 40}");
  const Games unseen = first.unseen().value_or(first);
  std::set<std::uint64_t> keys;
  for (int number = 0; number < 40; ++number) {
    EXPECT_EQ(first[number]->spec(), endless[number]->spec());
    keys.insert(first.packed(number).key());
  }
  Random random;
  int repeats = 0;
  for (int round = 0; round < 1000; ++round) {
    ASSERT_TRUE(keys.contains(PackedGame(*first.draw(random)).key()));
    ASSERT_FALSE(keys.contains(PackedGame(*unseen.draw(random)).key()));
    repeats += static_cast<int>(keys.contains(PackedGame(*endless.draw(random)).key()));
  }
  EXPECT_GT(repeats, 50);
  EXPECT_EQ(unseen.frame(), first.frame());
  EXPECT_FALSE(
      load_games("{max_side: 1, count: 20000, official_stones: 0, free_stones: 0}").unseen());
}

TEST(Games, AListIsDrawnByItsWeightsWithoutWhatItLeavesOut) {
  const Games games = load_games(
      "{games: [standard, ring, '{board: 2x3}', fixed], weights: [3, 1, 9, 0], exclude: '{board: "
      "3x2}'}");
  std::map<Games::Number, int> drawn;
  Random random;
  for (int round = 0; round < 4000; ++round) ++drawn[games.draw_number(random)];
  EXPECT_EQ(drawn.size(), 2);
  EXPECT_NEAR(drawn[0], 3000, 100);
  EXPECT_TRUE(load_games("[any-stones]").contains(load_game("standard")));
}

TEST(Games, ReadsBackFromItsJsonWithoutAnyFile) {
  for (const char* const text :
       {"standard", "any", "standard,ring", "{games: [any-stones], rows: 5, slots: 9}",
        "{games: [standard, ring], weights: [0.1, 7], exclude: {max_side: 2}}",
        "{max_side: 4, count: 3, seed: 9, rotations: half, exclude: [ring, {count: 2}]}",
        "[fixed, ring, ring, ring, ring, ring, ring, ring, triple-triad]"}) {
    const Games games = load_games(text);
    const Node json = parse_document(games_to_json(games), "json");
    EXPECT_TRUE(spells_out_games(json)) << text;
    EXPECT_TRUE(read_games(json) == games) << text;
  }
  EXPECT_FALSE(spells_out_games(parse_document("{games: any, exclude: [ring]}", "json")));
}

TEST(Games, BadOnesAreRefusedWithTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"[]", "at least one"},
           {"{games: [standard], weights: [1, 2]}", "2 weights for 1 games"},
           {"{games: [standard], weights: [-1]}", "weights"},
           {"{games: [standard], weights: [0]}", "all 0"},
           {"{games: any, weights: [1]}", "need a list"},
           {"{games: [five-by-five], rows: 4}", "doesn't fit the frame"},
           {"{games: [standard], count: 3}", "these are a list"},
           {"{games: [standard], exclude: standard}", "leaves out all"},
           {"{max_side: 3, exclude: any}", "leaves out all"},
           {"{min_side: 4, max_side: 3}", "above max_side"},
           {"{games: any, free_stones: 0, max_arrows: 3}", "no effect"},
           {"[standard, any]", "one game is needed"},
           {"standard,rign", "did you mean 'ring'"},
           {"{max_side: 3, cuont: 3}", "did you mean 'count'"}}) {
    EXPECT_THAT(refusal_of([&, &given = text] { load_games(given); }), HasSubstr(cause)) << text;
  }
}

}  // namespace
}  // namespace boxilies
