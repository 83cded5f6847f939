#pragma once

#include <span>
#include <vector>

#include "train/loss/layers.h"
#include "train/loss/mlp/loss.h"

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
  Loss loss_;
  DenseOps dense_;
  EmbeddingLayer embedding_;
  std::vector<DenseLayer> layers_;  // The head is the last.
  std::vector<std::int32_t> features_;
  std::vector<std::int32_t> starts_;
  std::vector<float> hidden_;               // And on the way back, its slope.
  std::vector<std::vector<float>> inputs_;  // Of each layer, after ReLU.
  std::vector<float> outputs_;
};

}  // namespace boxilies::mlp
