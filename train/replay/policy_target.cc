#include "train/replay/policy_target.h"

#include <numeric>

namespace boxilies {

void PolicyTarget::read(const Game& game, const Sample& sample) {
  moves.clear();
  append_distinct_placements(game, sample.state, moves);
  shares.assign(moves.size(), 0);
  const auto total =
      static_cast<float>(std::accumulate(sample.weights.begin(), sample.weights.end(), 0));
  for (std::size_t i = 0; i < sample.actions.size(); ++i) {
    const int place = place_of(moves, game.move_of(sample.actions[i]));
    if (place < std::ssize(moves)) shares[place] += static_cast<float>(sample.weights[i]) / total;
  }
}

}  // namespace boxilies
