#pragma once

#include "train/learner.h"

// What train/learner.h promises, on this side of the plug-in's border.
namespace boxilies {

std::unique_ptr<Learner> new_torch_learner(const LearnerState& state,
                                           const LearnerOptions& options);
std::unique_ptr<Evaluator> new_torch_evaluator(const Weights& weights, const Game& game,
                                               Device device);

}  // namespace boxilies
