#include "train/learner/model.h"

namespace boxilies {

at::Tensor forward_layers(const Tensors& parameters, int layers, at::Tensor hidden) {
  const auto linear = [&](const std::string& name) {
    return parameters.at(name + ".bias").addmm(hidden.relu(), parameters.at(name + ".weight"));
  };
  for (int layer = 0; layer < layers; ++layer) hidden = linear(layer_name(layer)).add_(hidden);
  return linear(kHead);
}

}  // namespace boxilies
