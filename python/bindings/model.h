#pragma once

#include "agents/players/options.h"
#include "python/bindings/bindings.h"
#include "train/custom/array_batch.h"
#include "train/custom/model_backend.h"

// A model that is written in Python, behind the seams that the built-in networks use.
namespace boxilies::python {

// `function` takes (observations, masks) to (logits, values, margins). The package has checked
// their shapes and made them contiguous float32.
EvaluatorFactory function_evaluators(const Games& games, const py::object& function);

// By their names in Python's Batch.
py::dict arrays_of(const ArrayBatch& batch, const Frame& frame);
// Those of so many samples as they were played, and their States.
py::tuple batch_and_states(const Games& games, int size,
                           const std::function<Sample(int)>& sample_at);

// Runs a call into Python, and may turn what it throws into something else.
using CallGuard = std::function<void(const std::function<void()>&)>;

inline void unguarded(const std::function<void()>& call) { call(); }

// `function` is as for function_evaluators(), and sees `played` in the frame of `seen`.
PlayerFactory model_player(const py::object& function, bool has_margins, const Games& played,
                           const Games& seen, PlayerOptions options);

// `make(games, seed)` gives a trainer as for trainer_backend().
BackendMaker model_maker(const py::object& make, const CallGuard& guard = unguarded);
// For a ModelTrainer of _models/trainer.py.
std::shared_ptr<Backend> trainer_backend(const py::object& trainer,
                                         const CallGuard& guard = unguarded);

}  // namespace boxilies::python
