#pragma once

#include "train/learner.h"

namespace boxilies {

std::unique_ptr<Learner> new_torch_learner(const LearnerState& state,
                                           const LearnerOptions& options);

}  // namespace boxilies
