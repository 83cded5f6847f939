#pragma once

#include <climits>
#include <vector>

#include "env/vector/rearrangement.h"
#include "train/custom/array_evaluator.h"
#include "train/learner.h"

namespace boxilies {

// Samples as a user's model learns them, each seen through a symmetry.
struct ArrayBatch : Observed {
  // [samples][actions]. Moves that lead to the same future have equal shares, each in proportion to
  // the search's for them all, since a search reads only the first one's logit.
  std::vector<float> policies;
  std::vector<float> outcomes;
  std::vector<float> margins;
};

// For a model that takes its own gradient, of a whole batch.
class ArrayLearner : public Learner {
 public:
  explicit ArrayLearner(Games games);

  Sharding sharding() const final { return {INT_MAX}; }
  void start_batch(int /*size*/, int /*shards*/) final {}
  Losses take_gradient(int shard, std::span<const Sample> samples, Random& random,
                       int thread) final;

 protected:
  const Games& games() const { return games_; }

 private:
  // `seed` is for what the model draws at random, such as dropout.
  virtual Losses differentiate(const ArrayBatch& batch, std::uint64_t seed) = 0;

  void add_rearranged(const Sample& sample, Random& random);
  void add_image(const Sample& sample, Random& random);

  Games games_;
  std::vector<ArraySymmetry> symmetries_;
  ArrayBatch batch_;
  Observed played_;
  std::vector<float> policy_;
};

}  // namespace boxilies
