#pragma once

#include <climits>
#include <vector>

#include "train/custom/array_batch.h"
#include "train/learner.h"

namespace boxilies {

// For a model that takes its own gradient, of a whole batch. It sees each sample through a
// symmetry.
class ArrayLearner : public Learner {
 public:
  ArrayLearner(Games games, bool wants_details);

  Sharding sharding() const final { return {INT_MAX}; }
  void start_batch(int /*size*/, int /*shards*/) final {}
  Losses take_gradient(int shard, std::span<const Sample> samples, Random& random,
                       int thread) final;

 protected:
  const Games& games() const { return games_; }

 private:
  // `seed` is for what the model draws at random, such as dropout.
  virtual Losses differentiate(const ArrayBatch& batch, std::uint64_t seed) = 0;

  Games games_;
  std::vector<ArraySymmetry> symmetries_;
  ArrayBatch batch_;
};

}  // namespace boxilies
