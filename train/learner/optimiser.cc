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

constexpr std::int64_t kPreconditionerInterval = 4;
constexpr std::int64_t kEigenbasisInterval = 64;
// A row of the embedding is active in few samples.
constexpr float kEmbeddingRateMultiplier = 2;

std::string eigenbasis_key(const std::string& name, int side) {
  return name + (side == 0 ? "/row_axes" : "/column_axes");
}
std::string preconditioner_key(const std::string& name, int side) {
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
      if (size > kMaxPreconditionedSide || (name == kEmbedding && side == 0)) continue;
      state_[eigenbasis_key(name, side)] = at::eye(size, parameter.options());
      state_[preconditioner_key(name, side)] = at::zeros({size, size}, parameter.options());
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
    const float rate = learning_rate * (name == kEmbedding ? kEmbeddingRateMultiplier : 1);
    at::_fused_adamw_({change}, {to_eigenbasis(name, gradients.at(name))},
                      {state_.at(name + "/mean")}, {state_.at(name + "/square")}, {},
                      {at::full({}, number, parameter.options())}, rate, 0.9, 0.99, 0, 1e-8, false,
                      false);
    add_from_eigenbasis(name, change, 1 - learning_rate * weight_decay_, parameter);
    for (int side = 0; side < 2; ++side) {
      if (state_.contains(eigenbasis_key(name, side))) {
        update_preconditioner(name, side, gradients.at(name), number);
      }
    }
  }
}

void Optimiser::update_preconditioner(const std::string& name, int side, const at::Tensor& gradient,
                                      std::int64_t number) {
  // The axes start out arbitrary, so they are turned often at first.
  const bool is_warming_up = number < kEigenbasisInterval;
  if (!is_warming_up && number % kPreconditionerInterval != 0) return;
  const at::Tensor& preconditioner = state_.at(preconditioner_key(name, side));
  const at::Tensor lines = side == 0 ? gradient : gradient.t();
  preconditioner.addmm_(lines, lines.t(), 0.98, 1);
  if (is_warming_up ? !std::has_single_bit(static_cast<std::uint64_t>(number))
                    : number % kEigenbasisInterval != 0) {
    return;
  }

  // One round of orthogonal iteration, which needs the strongest axes first.
  const at::Tensor& eigenbasis = state_.at(eigenbasis_key(name, side));
  const at::Tensor product = preconditioner.mm(eigenbasis);
  const at::Tensor order = product.mul(eigenbasis).sum(0).argsort(true, 0, true);
  const at::Tensor new_basis = std::get<0>(at::linalg_qr(product.index_select(1, order)));
  const at::Tensor& mean = state_.at(name + "/mean");
  const at::Tensor& square = state_.at(name + "/square");
  const at::Tensor rotation = eigenbasis.t().mm(new_basis);
  mean.copy_(side == 0 ? rotation.t().mm(mean) : mean.mm(rotation));
  const at::Tensor shares = rotation.square();
  square.copy_(side == 0 ? shares.t().mm(square) : square.mm(shares));
  eigenbasis.copy_(new_basis);
}

at::Tensor Optimiser::to_eigenbasis(const std::string& name, at::Tensor tensor) const {
  if (state_.contains(eigenbasis_key(name, 0)))
    tensor = state_.at(eigenbasis_key(name, 0)).t().mm(tensor);
  if (state_.contains(eigenbasis_key(name, 1)))
    tensor = tensor.mm(state_.at(eigenbasis_key(name, 1)));
  return tensor;
}

void Optimiser::add_from_eigenbasis(const std::string& name, at::Tensor change, float kept,
                                    const at::Tensor& parameter) const {
  if (state_.contains(eigenbasis_key(name, 0)))
    change = state_.at(eigenbasis_key(name, 0)).mm(change);
  if (state_.contains(eigenbasis_key(name, 1))) {
    parameter.addmm_(change, state_.at(eigenbasis_key(name, 1)).t(), kept);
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
