#pragma once

#include "agents/network/custom.h"
#include "python/bindings/bindings.h"
#include "train/learner.h"

// A model that is written in Python, behind the seams that the built-in networks use.
namespace boxilies::python {

// `function` takes (observations, masks) to (logits, values, margins). The package has checked
// their shapes and made them contiguous float32.
EvaluatorFactory function_evaluators(const Game& game, const py::object& function);

// Weights that have no arrays, and play by calling such a function.
Weights function_weights(const Game& game, const py::object& function, bool has_margins);

// Runs a call into Python, and may turn what it throws into something else.
using CallGuard = std::function<void(const std::function<void()>&)>;

// For a ModelTrainer of _models/trainer.py.
Weights trainer_weights(const py::object& trainer, const Game& game, const CallGuard& guard);
std::unique_ptr<Learner> trainer_learner(const py::object& trainer, const LearnerState& state,
                                         const LearnerOptions& options, const CallGuard& guard);

}  // namespace boxilies::python
