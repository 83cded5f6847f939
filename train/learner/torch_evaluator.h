#pragma once

#include "train/learner/model.h"

namespace boxilies {

// What libtorch_evaluator() gives.
std::unique_ptr<BatchEvaluator> make_torch_evaluator(const Weights& weights, const Game& game,
                                                     Device device);
// The same with weights that are on their device already, and that no kernel is still writing.
std::unique_ptr<BatchEvaluator> evaluator_with(Tensors parameters, const Game& game,
                                               const NetworkShape& shape, const Game& own_game);

// What a device evaluates in. Its 11 bits are enough for a prior and a value.
inline constexpr at::ScalarType kDeviceEvaluationType = at::kHalf;

}  // namespace boxilies
