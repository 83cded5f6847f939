#pragma once

#include "python/bindings/bindings.h"
#include "train/custom/model_backend.h"

// A model that is written in Python, behind the seams that the built-in networks use.
namespace boxilies::python {

// `function` takes (observations, masks) to (logits, values, margins). The package has checked
// their shapes and made them contiguous float32.
EvaluatorFactory function_evaluators(const Games& games, const py::object& function);

// Runs a call into Python, and may turn what it throws into something else.
using CallGuard = std::function<void(const std::function<void()>&)>;

// For a ModelTrainer of _models/trainer.py.
std::shared_ptr<Backend> trainer_backend(const py::object& trainer, const ModelSettings& settings,
                                         const CallGuard& guard);

}  // namespace boxilies::python
