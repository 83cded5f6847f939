#pragma once

#include <vector>

#include "agents/network/conv/network.h"
#include "agents/ops/logit_ops.h"
#include "train/learner.h"
#include "train/loss/dense_ops.h"
#include "train/replay/policy_target.h"

namespace boxilies::conv {

// What the squared error of the captures to come counts for beside the outcome's cross-entropy.
// There are more of them to come on a larger board.
inline float margin_weight(int empties) { return 32 / static_cast<float>(8 + empties); }
// Keeps a logarithm finite.
inline constexpr float kLeastChance = 1e-4F;

// The losses of one sample, and their gradients times `scale`, written out.
class Loss {
 public:
  // Sets the gradient of the value outputs.
  static Losses differentiate_value(const Batch::Position& position, const Sample& sample,
                                    const float* outputs, float scale, float* gradient);
  // The arguments are as for write_logits(). Adds to their gradients.
  double differentiate_policy(const Batch::Position& position, const Sample& sample,
                              const float* outputs, const float* stones, float scale,
                              float* outputs_gradient, float* stones_gradient);

 private:
  LogitOps ops_ = simd_logit_ops();
  DenseOps dense_ = simd_dense_ops();
  PolicyTarget target_;
  std::vector<float> logits_;
  std::vector<float> probabilities_;
};

}  // namespace boxilies::conv
