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

// target = beta * target + left @ right
void add_product(const at::Tensor& target, const at::Tensor& left, const at::Tensor& right,
                 double beta) {
  target.dim() == 2 ? target.addmm_(left, right, beta) : target.baddbmm_(left, right, beta);
}

}  // namespace

// Preconditioning an embedding's rows costs more than it gains.
bool Soap::preconditions(const ArraySpec& array, int side) {
  return array.shape.size() == 2 && array.shape[side] <= kMaxPreconditionedSide &&
         (side == 1 || !array.is_embedding);
}

void Soap::step(const at::Tensor& parameter, const at::Tensor& gradient, float learning_rate,
                float weight_decay, std::int64_t number) const {
  const auto& [left, right] = eigenbases;
  at::Tensor rotated = left.defined() ? left.mT().matmul(gradient) : gradient;
  if (right.defined()) rotated = rotated.matmul(right);

  at::Tensor change = at::zeros_like(parameter);
  const float rate = learning_rate * (is_embedding ? kEmbeddingRateMultiplier : 1);
  at::_fused_adamw_({change}, {rotated}, {mean}, {square}, {},
                    {at::full({}, number, parameter.options())}, rate, kBeta1, kBeta2, 0, 1e-8,
                    false, false);

  const float kept = 1 - learning_rate * weight_decay;
  if (left.defined()) change = left.matmul(change);
  if (right.defined()) {
    add_product(parameter, change, right.mT(), kept);
  } else {
    parameter.mul_(kept).add_(change);
  }
  if (number >= kEigenbasisInterval && number % kPreconditionerInterval != 0) return;
  if (left.defined()) {
    add_product(preconditioners[0], gradient, gradient.mT(), kPreconditionerDecay);
  }
  if (right.defined()) {
    add_product(preconditioners[1], gradient.mT(), gradient, kPreconditionerDecay);
  }
}

void Soap::renew_eigenbases(std::int64_t number) const {
  // An eigenbasis starts out arbitrary, so it is renewed often at first.
  const bool is_due = number < kEigenbasisInterval
                          ? std::has_single_bit(static_cast<std::uint64_t>(number))
                          : number % kEigenbasisInterval == 0;
  for (int side = 0; is_due && side < 2; ++side) {
    const at::Tensor& eigenbasis = eigenbases[side];
    if (!eigenbasis.defined()) continue;
    // One round of orthogonal iteration, which needs the largest eigenvalues first.
    const at::Tensor product = preconditioners[side].mm(eigenbasis);
    const at::Tensor order = product.mul(eigenbasis).sum(0).argsort(true, 0, true);
    const at::Tensor new_basis = std::get<0>(at::linalg_qr(product.index_select(1, order)));
    const at::Tensor rotation = eigenbasis.t().mm(new_basis);
    mean.copy_(side == 0 ? rotation.t().mm(mean) : mean.mm(rotation));
    const at::Tensor shares = rotation.square();
    square.copy_(side == 0 ? shares.t().mm(square) : square.mm(shares));
    eigenbasis.copy_(new_basis);
  }
}

Optimiser make_optimiser(const Layout& layout, const Arrays& saved) {
  Optimiser optimiser;
  for (const auto& [name, array] : layout) {
    Soap& soap = optimiser[name] = {.mean = at::zeros(array.shape, at::kFloat),
                                    .square = at::zeros(array.shape, at::kFloat),
                                    .is_embedding = array.is_embedding};
    for (int side = 0; side < 2; ++side) {
      if (!Soap::preconditions(array, side)) continue;
      soap.eigenbases[side] = at::eye(array.shape[side], at::kFloat);
      soap.preconditioners[side] = at::zeros_like(soap.eigenbases[side]);
    }
  }
  if (saved.empty()) return optimiser;
  for (const auto& [name, tensor] : state_of(optimiser)) {
    const auto found = saved.find(name);
    if (found == saved.end() || found->second.shape != tensor.sizes().vec()) {
      throw InputError("the optimiser's state does not fit the network at '" + name + "'");
    }
    std::ranges::copy(found->second.values, tensor.data_ptr<float>());
  }
  return optimiser;
}

Tensors state_of(const Optimiser& optimiser) {
  Tensors state;
  for (const auto& [name, soap] : optimiser) {
    state[name + "/mean"] = soap.mean;
    state[name + "/square"] = soap.square;
    for (int side = 0; side < 2; ++side) {
      if (!soap.eigenbases[side].defined()) continue;
      const std::string prefix = name + (side == 0 ? "/row" : "/column");
      state[prefix + "_axes"] = soap.eigenbases[side];
      state[prefix + "_spread"] = soap.preconditioners[side];
    }
  }
  return state;
}

}  // namespace boxilies
