#pragma once

#include "train/learner/conv/packed.h"
#include "train/learner/model.h"
#include "train/loss/conv/passes.h"

namespace boxilies::conv {

// What Model::losses() gives. Loss is its twin for the CPU.
LossTensors tensor_losses(const Outputs<at::Tensor>& outputs, const Packed& packed,
                          const Upload& upload);

}  // namespace boxilies::conv
