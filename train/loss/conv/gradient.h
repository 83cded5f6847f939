#pragma once

#include <span>

#include "train/loss/conv/loop_ops.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {

// The gradient that autograd would give, by hand and without LibTorch.
class Gradient {
 public:
  Gradient(int layers, const DenseOps& dense) : layers_(layers), ops_(dense) {}

  // Sets that of each parameter. Each sample counts for `share`, also in the losses.
  Losses take(std::span<const Sample> samples, float share, const Parameters& parameters);

 private:
  int layers_;
  LoopOps ops_;
  Batch batch_;
  Loss loss_;
};

}  // namespace boxilies::conv
