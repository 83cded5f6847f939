#pragma once

#include "train/learner/tensors.h"

namespace boxilies {

// The network of Weights after its embedding: from [batch, width] to [batch, outputs].
at::Tensor forward_layers(const Tensors& parameters, int layers, at::Tensor hidden);

}  // namespace boxilies
