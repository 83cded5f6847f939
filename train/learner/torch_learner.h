#pragma once

#include <memory>

#include "train/learner.h"

namespace boxilies {

// What make_learner() gives.
std::unique_ptr<Learner> make_cpu_learner(const LearnerState& state, const LearnerOptions& options);
std::unique_ptr<Learner> make_device_learner(const LearnerState& state,
                                             const LearnerOptions& options);

}  // namespace boxilies
