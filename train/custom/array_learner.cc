#include "train/custom/array_learner.h"

#include <utility>

namespace boxilies {

ArrayLearner::ArrayLearner(Games games, bool wants_details)
    : games_(std::move(games)),
      symmetries_(array_symmetries(games_)),
      batch_(games_.frame(), wants_details, true) {}

Losses ArrayLearner::take_gradient(int /*shard*/, std::span<const Sample> samples, Random& random,
                                   int /*thread*/) {
  batch_.clear();
  for (const Sample& sample : samples) {
    if (games_.is_one()) {
      batch_.add_rearranged(sample,
                            symmetries_[random.below(static_cast<int>(symmetries_.size()))]);
    } else {
      batch_.add_image(sample, random);
    }
  }
  return differentiate(batch_, random());
}

}  // namespace boxilies
