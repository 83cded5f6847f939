#pragma once

#include "train/learner/conv/packed.h"
#include "train/learner/model.h"

namespace boxilies::conv {

struct Outputs {
  at::Tensor policy;
  at::Tensor stones;  // relu(e)
  at::Tensor value;
};

// What Model::losses() gives. Loss is its twin for the CPU.
LossTensors tensor_losses(const Outputs& outputs, const Packed& packed, const Upload& upload);

}  // namespace boxilies::conv
