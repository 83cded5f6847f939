#include "train/learner/optimiser.h"

#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <bit>

namespace boxilies {
namespace {

constexpr std::int64_t kStepsBetweenSamples = 4;
constexpr std::int64_t kStepsBetweenTurns = 64;
// A row of the embedding is active in few samples.
constexpr float kEmbeddingHaste = 2;

std::string axes_key(const std::string& name, int side) {
  return name + (side == 0 ? "/row_axes" : "/column_axes");
}
std::string spread_key(const std::string& name, int side) {
  return name + (side == 0 ? "/row_spread" : "/column_spread");
}

}  // namespace

Optimiser::Optimiser(const Tensors& parameters, const Arrays& saved, float weight_decay)
    : weight_decay_(weight_decay) {
  for (const auto& [name, parameter] : parameters) {
    state_[name + "/mean"] = at::zeros_like(parameter);
    state_[name + "/square"] = at::zeros_like(parameter);
    for (int side = 0; parameter.dim() == 2 && side < 2; ++side) {
      const std::int64_t size = parameter.size(side);
      // Turning the embedding's rows too costs more than it gains.
      if (size > kLongestTurnedSide || (name == kEmbedding && side == 0)) continue;
      state_[axes_key(name, side)] = at::eye(size, parameter.options());
      state_[spread_key(name, side)] = at::zeros({size, size}, parameter.options());
    }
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

void Optimiser::step(const Tensors& parameters, const Tensors& gradients, float learning_rate,
                     std::int64_t number) {
  for (const auto& [name, parameter] : parameters) {
    const at::Tensor change = at::zeros_like(parameter);
    const float rate = learning_rate * (name == kEmbedding ? kEmbeddingHaste : 1);
    at::_fused_adamw_({change}, {along_axes(name, gradients.at(name))}, {state_.at(name + "/mean")},
                      {state_.at(name + "/square")}, {},
                      {at::full({}, number, parameter.options())}, rate, 0.9, 0.99, 0, 1e-8, false,
                      false);
    add_from_axes(name, change, 1 - learning_rate * weight_decay_, parameter);
    for (int side = 0; side < 2; ++side) {
      if (state_.contains(axes_key(name, side))) {
        follow_axes(name, side, gradients.at(name), number);
      }
    }
  }
}

void Optimiser::follow_axes(const std::string& name, int side, const at::Tensor& gradient,
                            std::int64_t number) {
  // The axes start out arbitrary, so they are turned often at first.
  const bool is_young = number < kStepsBetweenTurns;
  if (!is_young && number % kStepsBetweenSamples != 0) return;
  const at::Tensor& spread = state_.at(spread_key(name, side));
  const at::Tensor lines = side == 0 ? gradient : gradient.t();
  spread.addmm_(lines, lines.t(), 0.98, 1);
  if (is_young ? !std::has_single_bit(static_cast<std::uint64_t>(number))
               : number % kStepsBetweenTurns != 0) {
    return;
  }

  // One round of orthogonal iteration, which needs the strongest axes first.
  const at::Tensor& axes = state_.at(axes_key(name, side));
  const at::Tensor stretched = spread.mm(axes);
  const at::Tensor order = stretched.mul(axes).sum(0).argsort(true, 0, true);
  const at::Tensor turned = std::get<0>(at::linalg_qr(stretched.index_select(1, order)));
  const at::Tensor& mean = state_.at(name + "/mean");
  const at::Tensor& square = state_.at(name + "/square");
  const at::Tensor turn = axes.t().mm(turned);
  mean.copy_(side == 0 ? turn.t().mm(mean) : mean.mm(turn));
  const at::Tensor shares = turn.square();
  square.copy_(side == 0 ? shares.t().mm(square) : square.mm(shares));
  axes.copy_(turned);
}

at::Tensor Optimiser::along_axes(const std::string& name, at::Tensor tensor) const {
  if (state_.contains(axes_key(name, 0))) tensor = state_.at(axes_key(name, 0)).t().mm(tensor);
  if (state_.contains(axes_key(name, 1))) tensor = tensor.mm(state_.at(axes_key(name, 1)));
  return tensor;
}

void Optimiser::add_from_axes(const std::string& name, at::Tensor change, float kept,
                              const at::Tensor& parameter) const {
  if (state_.contains(axes_key(name, 0))) change = state_.at(axes_key(name, 0)).mm(change);
  if (state_.contains(axes_key(name, 1))) {
    parameter.addmm_(change, state_.at(axes_key(name, 1)).t(), kept);
  } else {
    parameter.mul_(kept).add_(change);
  }
}

Arrays Optimiser::state() const {
  Arrays arrays;
  for (const auto& [name, tensor] : state_) arrays[name] = to_array(tensor);
  return arrays;
}

}  // namespace boxilies
