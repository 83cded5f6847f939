#pragma once

#include <optional>
#include <span>
#include <vector>

#include "train/loss/layers.h"
#include "train/loss/mlp/loss.h"
#include "train/loss/mlp/shared_layer.h"
#include "train/loss/mlp/sparse_head.h"

namespace boxilies::mlp {

// The gradient that autograd would give, by hand and without LibTorch.
class Gradient {
 public:
  Gradient(const Game& game, const NetworkShape& shape, float value_weight,
           const Parameters& parameters, const DenseOps& dense);

  // Each sample is seen through its symmetry, and counts for `share`, also in the losses.
  Losses take(std::span<const Sample> samples, std::span<const int> symmetries, float share,
              GradientSum sum);

 private:
  void embed(std::span<const Sample> samples, std::span<const int> symmetries);
  // Leaves the input's slope in hidden_.
  Losses through_head(const float* input, std::span<const Sample> samples,
                      std::span<const int> symmetries, float share, GradientSum sum);

  Loss loss_;
  Views views_;
  bool squares_;
  DenseOps dense_;
  EmbeddingLayer embedding_;
  std::vector<SharedLayer> layers_;  // The head is the last.
  // In the head's place, where products are in float.
  std::optional<SparseHead> sparse_head_;
  std::vector<std::int32_t> features_;  // A list for each view of each sample.
  std::vector<std::int32_t> starts_;
  std::vector<float> hidden_;               // And on the way back, its slope.
  std::vector<std::vector<float>> inputs_;  // Of each layer, after ReLU.
  std::vector<float> squared_;
  std::vector<float> outputs_;
  std::vector<float> slopes_;
};

}  // namespace boxilies::mlp
