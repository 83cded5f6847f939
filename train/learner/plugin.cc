// What train/learner.h promises, on this side of the plug-in's border.

#include <map>

#include "train/learner/model.h"
#include "train/learner/torch_evaluator.h"
#include "train/learner/torch_learner.h"

namespace boxilies {

#define BOXILIES_DECLARE(name)                                                                   \
  namespace name {                                                                               \
  std::unique_ptr<Model> model(const Game& game, const NetworkShape& shape, at::ScalarType type, \
                               float value_weight);                                              \
  }
BOXILIES_ARCHITECTURES(BOXILIES_DECLARE)
#undef BOXILIES_DECLARE

std::unique_ptr<Model> make_model(const Game& game, const NetworkShape& shape, at::ScalarType type,
                                  float value_weight) {
#define BOXILIES_MODEL(name) {#name, name::model},
  static const std::map<std::string, decltype(&make_model)> models = {
      BOXILIES_ARCHITECTURES(BOXILIES_MODEL)};
  return models.at(shape.architecture)(game, shape, type, value_weight);
}

extern "C" [[gnu::visibility("default")]] const LearnerPlugin boxilies_learner_plugin = {
    [](const LearnerState& state, const LearnerOptions& options) {
      return (is_gpu(options.device) ? make_device_learner : make_cpu_learner)(state, options);
    },
    make_torch_evaluator, [](Device device) { torch_device(device); }};

}  // namespace boxilies
