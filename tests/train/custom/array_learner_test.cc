#include "train/custom/array_learner.h"

#include <gtest/gtest.h>

#include <set>

#include "env/io/games_file.h"
#include "env/vector/observation.h"
#include "tests/agents/evaluators.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

class BatchKeeper final : public ArrayLearner {
 public:
  explicit BatchKeeper(const Games& games)
      : ArrayLearner(games, false), kept(games.frame(), false, true) {}
  void apply(float /*learning_rate*/, const ForEachTask& /*for_each*/) override {}
  LearnerState state() const override { return {}; }

  ArrayBatch kept;

 private:
  Losses differentiate(const ArrayBatch& batch, std::uint64_t /*seed*/) override {
    kept = batch;
    return {};
  }
};

// What no symmetry changes, read from the arrays alone: the policy's mean of the captures, and of
// the arrows that a move leaves facing empty cells.
std::pair<double, double> effects_of_policy(const Games& games, const ArrayBatch& batch) {
  const Frame& frame = games.frame();
  const Game board = games.board();
  const ObservationLayout at(frame);
  const std::vector<std::int8_t>& seen = batch.observations;
  std::pair<double, double> means;
  for (int action = 0; action < frame.action_count(); ++action) {
    const float share = batch.policies[action];
    EXPECT_TRUE(share == 0 || batch.masks[action] == 1);
    const auto [slot, turns, cell] = board.move_of(action);
    for (int side = 0; side < kSides && share > 0; ++side) {
      const int other = board.neighbour(cell, side);
      if (other == kNoCell) continue;
      const int arrows = seen[at.my_arrows + slot * kSides + (side + kSides - turns) % kSides];
      const bool is_stronger = arrows > seen[at.arrows + other * kSides + opposite(side)];
      means.first += is_stronger && seen[at.theirs + other] == 1 ? share : 0.0;
      means.second += seen[at.empty + other] == 1 ? arrows * 1.0 * share : 0.0;
    }
  }
  return means;
}

TEST(ArrayLearner, ASampleOfASetIsSeenThroughEachSymmetryThatFitsWithItsPolicy) {
  for (const char* const text : {"{max_side: 4}", "{games: [any-stones, '{board: 4x2}']}"}) {
    const Games games = load_games(text);
    BlindEvaluator blind;
    const Samples samples = SelfPlay(games, {}).play({.count = 8}, blind).samples;
    BatchKeeper learner(games);
    Random random;
    std::size_t most_images = 0;
    for (int index = 0; index < samples.size(); index += 3) {
      const Sample sample = samples[index];
      std::set<std::vector<std::int8_t>> images;
      std::optional<std::pair<double, double>> first;
      for (int round = 0; round < 30; ++round) {
        learner.take_gradient(0, {&sample, 1}, random, 0);
        images.insert(learner.kept.observations);
        const auto effects = effects_of_policy(games, learner.kept);
        if (!first) first = effects;
        ASSERT_NEAR(effects.first, first->first, 1e-4);
        ASSERT_NEAR(effects.second, first->second, 1e-4);
      }
      std::vector<std::int8_t> played(ObservationLayout(games.frame()).size);
      write_observation(games.frame(), *sample.game, sample.state, played);
      most_images = std::max(most_images, images.contains(played) ? images.size() : 0);
    }
    EXPECT_EQ(most_images, 8);
  }
}

}  // namespace
}  // namespace boxilies
