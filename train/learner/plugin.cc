#include "train/learner/plugin.h"

#include "train/learner/tensors.h"

extern "C" [[gnu::visibility("default")]] const boxilies::LearnerPlugin boxilies_learner_plugin = {
    boxilies::new_torch_learner, boxilies::new_torch_evaluator,
    [](boxilies::Device device) { boxilies::torch_device(device); }};
