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

// On AMD's processors, LibTorch's products of such small matrices take four times as long.
bool is_for_loops(const at::Tensor& matrix) { return matrix.is_cpu() && matrix.dim() == 2; }

// out = left @ right, or out += it. `out` is contiguous.
void multiply_in_loops(const at::Tensor& left, at::Tensor right, const at::Tensor& out, bool adds) {
  const auto size = [](const at::Tensor& matrix, int side) {
    return static_cast<int>(matrix.size(side));
  };
  const DenseOps ops = simd_dense_ops();
  if (!right.is_contiguous()) {
    const at::Tensor transposed = right.t().contiguous();
    right = at::empty(right.sizes(), at::kFloat);
    ops.transpose(transposed.const_data_ptr<float>(), size(transposed, 0), size(transposed, 1),
                  right.data_ptr<float>());
  }
  ops.multiply({left.const_data_ptr<float>(), left.stride(0), left.stride(1),
                right.const_data_ptr<float>(), size(left, 0), size(left, 1), size(right, 1),
                out.data_ptr<float>(), nullptr, nullptr, adds ? out.data_ptr<float>() : nullptr});
}

at::Tensor product_of(const at::Tensor& left, const at::Tensor& right) {
  if (!is_for_loops(left)) return left.matmul(right);
  const at::Tensor out = at::empty({left.size(0), right.size(1)}, at::kFloat);
  multiply_in_loops(left, right, out, false);
  return out;
}

// target = beta * target + left @ right
void add_product(const at::Tensor& target, const at::Tensor& left, const at::Tensor& right,
                 double beta) {
  if (is_for_loops(target) && target.is_contiguous()) {
    multiply_in_loops(left, right, target.mul_(beta), true);
    return;
  }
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
  at::Tensor rotated = left.defined() ? product_of(left.mT(), gradient) : gradient;
  if (right.defined()) rotated = product_of(rotated, right);

  at::Tensor change = at::zeros_like(parameter);
  const float rate = learning_rate * (is_embedding ? kEmbeddingRateMultiplier : 1);
  at::_fused_adamw_({change}, {rotated}, {mean}, {square}, {},
                    {at::full({}, number, parameter.options())}, rate, kBeta1, kBeta2, 0, 1e-8,
                    false, false);

  const float kept = 1 - learning_rate * weight_decay;
  if (left.defined()) change = product_of(left, change);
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
    const at::Tensor product = product_of(preconditioners[side], eigenbasis);
    const at::Tensor order = product.mul(eigenbasis).sum(0).argsort(true, 0, true);
    const at::Tensor new_basis = std::get<0>(at::linalg_qr(product.index_select(1, order)));
    const at::Tensor rotation = product_of(eigenbasis.t(), new_basis);
    mean.copy_(side == 0 ? product_of(rotation.t(), mean) : product_of(mean, rotation));
    const at::Tensor shares = rotation.square();
    square.copy_(side == 0 ? product_of(shares.t(), square) : product_of(square, shares));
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
