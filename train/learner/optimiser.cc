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

constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.99;
constexpr double kPreconditionerDecay = 0.98;
constexpr std::int64_t kPreconditionerInterval = 4;
constexpr std::int64_t kEigenbasisInterval = 64;
// A row of the embedding is active in few samples.
constexpr float kEmbeddingRateMultiplier = 2;

// The names in checkpoints.
std::string eigenbasis_key(const std::string& name, int side) {
  return name + (side == 0 ? "/row_axes" : "/column_axes");
}
std::string preconditioner_key(const std::string& name, int side) {
  return name + (side == 0 ? "/row_spread" : "/column_spread");
}

}  // namespace

Optimiser::Optimiser(Layout layout, const Arrays& saved, float weight_decay, at::Device device)
    : layout_(std::move(layout)), weight_decay_(weight_decay) {
  for (const auto& [name, array] : layout_) {
    state_[name + "/mean"] = at::zeros(array.shape, device);
    state_[name + "/square"] = at::zeros(array.shape, device);
    // Preconditioning an embedding's rows costs more than it gains.
    for (int side = array.is_embedding ? 1 : 0; array.shape.size() == 2 && side < 2; ++side) {
      const std::int64_t size = array.shape[side];
      if (size > kMaxPreconditionedSide) continue;
      state_[eigenbasis_key(name, side)] = at::eye(size, device);
      state_[preconditioner_key(name, side)] = at::zeros({size, size}, device);
    }
  }
  if (saved.empty()) return;
  for (auto& [name, tensor] : state_) {
    const auto found = saved.find(name);
    if (found == saved.end() || found->second.shape != tensor.sizes().vec()) {
      throw InputError("the optimiser's state does not fit the network at '" + name + "'");
    }
    tensor = to_tensor(found->second.values, found->second.shape, device);
  }
}

const at::Tensor* Optimiser::eigenbasis_of(const std::string& name, int side) const {
  const auto found = state_.find(eigenbasis_key(name, side));
  return found == state_.end() ? nullptr : &found->second;
}

void Optimiser::step(const std::string& name, const at::Tensor& parameter,
                     const at::Tensor& gradient, float learning_rate, std::int64_t number) const {
  const at::Tensor* const left = eigenbasis_of(name, 0);
  const at::Tensor* const right = eigenbasis_of(name, 1);
  at::Tensor rotated = left != nullptr ? left->t().mm(gradient) : gradient;
  if (right != nullptr) rotated = rotated.mm(*right);

  at::Tensor change = at::zeros_like(parameter);
  const float rate = learning_rate * (layout_.at(name).is_embedding ? kEmbeddingRateMultiplier : 1);
  at::_fused_adamw_({change}, {rotated}, {state_.at(name + "/mean")}, {state_.at(name + "/square")},
                    {}, {at::full({}, number, parameter.options())}, rate, kBeta1, kBeta2, 0, 1e-8,
                    false, false);

  const float kept = 1 - learning_rate * weight_decay_;
  if (left != nullptr) change = left->mm(change);
  if (right != nullptr) {
    parameter.addmm_(change, right->t(), kept);
  } else {
    parameter.mul_(kept).add_(change);
  }
  if (left != nullptr) update_preconditioner(name, 0, gradient, number);
  if (right != nullptr) update_preconditioner(name, 1, gradient, number);
}

void Optimiser::update_preconditioner(const std::string& name, int side, const at::Tensor& gradient,
                                      std::int64_t number) const {
  // The eigenbasis starts out arbitrary, so it is renewed often at first.
  const bool is_warming_up = number < kEigenbasisInterval;
  if (!is_warming_up && number % kPreconditionerInterval != 0) return;
  const at::Tensor& preconditioner = state_.at(preconditioner_key(name, side));
  const at::Tensor lines = side == 0 ? gradient : gradient.t();
  preconditioner.addmm_(lines, lines.t(), kPreconditionerDecay, 1);
  if (is_warming_up ? !std::has_single_bit(static_cast<std::uint64_t>(number))
                    : number % kEigenbasisInterval != 0) {
    return;
  }

  // One round of orthogonal iteration, which needs the largest eigenvalues first.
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

}  // namespace boxilies
