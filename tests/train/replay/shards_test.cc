#include "train/replay/shards.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/agents/evaluators.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

Samples samples_of_drawn_games(int games) {
  BlindEvaluator blind;
  return SelfPlay(Games(GameDistribution{.max_side = 6}), {.search = {.simulations = 2}})
      .play({.count = games}, blind)
      .samples;
}

TEST(Shards, BalancedOnesHoldTheSameSamplesInMoreEvenWork) {
  Replay replay;
  replay.add(samples_of_drawn_games(40), 10'000);
  std::array<std::multiset<int>, 2> drawn;
  std::array<int, 2> most_empties{};
  for (const int is_balanced : {0, 1}) {
    const std::vector<DrawnShard> shards = draw_batch(replay, 500, {16, is_balanced == 1}, 3);
    EXPECT_EQ(shards.size(), 32);
    for (const DrawnShard& shard : shards) {
      int empties = 0;
      for (const int sample : shard.samples) empties += count(replay.state(sample).empty);
      most_empties[is_balanced] = std::max(most_empties[is_balanced], empties);
      drawn[is_balanced].insert(shard.samples.begin(), shard.samples.end());
    }
  }
  EXPECT_EQ(drawn[0].size(), 500);
  EXPECT_EQ(drawn[0], drawn[1]);
  EXPECT_LT(most_empties[1], 0.85 * most_empties[0]);
}

TEST(Replay, IsTheSameHoweverItsSamplesWereCutIntoPieces) {
  const Samples all = samples_of_drawn_games(20);
  std::vector<Samples> pieces;
  for (int first = 0, size = 0; first < all.size(); first += size++) {
    pieces.push_back(all.with_room_for(0));
    pieces.back().append(all, first, std::min(size, all.size() - first));
  }
  for (const int capacity : {100, 1000, 100'000}) {
    Replay whole;
    Replay cut;
    for (int round = 0; round < 2; ++round) {
      whole.add(all, capacity);
      cut.add(pieces, capacity, on_this_thread);
    }
    EXPECT_TRUE(whole == cut);
    ASSERT_EQ(cut.size(), std::min(capacity, 2 * all.size()));
    const Sample last = cut[cut.size() - 1];
    EXPECT_EQ(last.state, all[all.size() - 1].state);
    EXPECT_TRUE(std::ranges::equal(last.actions, all[all.size() - 1].actions));
  }
}

}  // namespace
}  // namespace boxilies
