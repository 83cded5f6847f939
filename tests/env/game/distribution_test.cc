#include "env/game/sets/distribution.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace boxilies {
namespace {

TEST(Distribution, DrawsEveryKindOfGameAndEachSurvivesPacking) {
  Random random(1);
  std::set<int> columns;
  std::set<std::tuple<Rotation, Scoring, StoneRule, bool, bool>> kinds;
  for (int round = 0; round < 3000; ++round) {
    const PackedGame packed = draw_game({}, random);
    const Game game = packed.unpack();
    const GameSpec& spec = game.spec();
    columns.insert(spec.columns);
    kinds.emplace(spec.rotation, spec.scoring, spec.stone_rule, spec.holes != 0,
                  spec.hands[0] == spec.hands[1]);
    ASSERT_EQ(PackedGame(game), packed);
  }
  EXPECT_EQ(columns.size(), kMaxBoardSide);
  EXPECT_EQ(kinds.size(), 3 * 2 * 2 * 2 * 2);
}

TEST(Distribution, KeepsToItsLimits) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const Game game = draw_game({.min_side = 7,
                                 .hole_share = 0,
                                 .standard_stones = 0,
                                 .official_stones = 0,
                                 .max_arrows = 1,
                                 .rotations = RotationChoice::kHalf},
                                random)
                          .unpack();
    ASSERT_GE(std::min(game.columns(), game.rows()), 7);
    ASSERT_EQ(game.length(), game.cells());
    ASSERT_EQ(game.spec().rotation, Rotation::kHalf);
    for (const NamedStone& entry : game.spec().hands[1]) {
      ASSERT_LE(std::ranges::max(entry.stone.sides()), 1);
    }
  }
}

}  // namespace
}  // namespace boxilies
