#pragma once

#include <span>

#include "train/loss/conv/loop_ops.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {

// The gradient that autograd would give, by hand and without LibTorch.
class Gradient {
 public:
  Gradient(int layers, float value_weight, const Parameters& parameters, const DenseOps& dense)
      : layers_(layers), value_weight_(value_weight), ops_(layers, parameters, dense) {}

  // Each sample counts for `share`, also in the losses.
  Losses take(std::span<const Sample> samples, float share, GradientSum sum);

 private:
  int layers_;
  float value_weight_;
  LoopOps ops_;
  Batch batch_;
  Loss loss_;
};

}  // namespace boxilies::conv
