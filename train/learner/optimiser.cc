#include "train/learner/optimiser.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros_like.h>

namespace boxilies {

Optimiser::Optimiser(const Tensors& parameters, const Arrays& saved, float weight_decay)
    : weight_decay_(weight_decay) {
  for (const auto& [name, parameter] : parameters) {
    state_[name + "/mean"] = at::zeros_like(parameter);
    state_[name + "/square"] = at::zeros_like(parameter);
  }
  if (saved.empty()) return;
  for (auto& [name, tensor] : state_) {
    const auto found = saved.find(name);
    if (found == saved.end() || found->second.shape != tensor.sizes().vec()) {
      throw InputError("the optimiser's state does not fit the network at '" + name + "'");
    }
    tensor = to_tensor(found->second, tensor.device());
  }
}

void Optimiser::step(const Tensors& parameters, float learning_rate, std::int64_t number) {
  const at::NoGradGuard no_grad;
  for (const auto& [name, parameter] : parameters) {
    at::_fused_adamw_({parameter}, {parameter.grad()}, {state_.at(name + "/mean")},
                      {state_.at(name + "/square")}, {},
                      {at::full({}, number, parameter.options())}, learning_rate, 0.9, 0.99,
                      weight_decay_, 1e-8, false, false);
    parameter.mutable_grad().reset();
  }
}

Arrays Optimiser::state() const {
  Arrays arrays;
  for (const auto& [name, tensor] : state_) arrays[name] = to_array(tensor);
  return arrays;
}

}  // namespace boxilies
