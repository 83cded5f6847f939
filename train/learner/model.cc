#include "train/learner/model.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

namespace boxilies {

std::vector<int> draw_symmetries(std::size_t samples, int count, Random& random) {
  std::vector<int> symmetries(samples);
  for (int& symmetry : symmetries) symmetry = random.below(count);
  return symmetries;
}

at::Tensor Model::differentiate(const Tensors& parameters, const Upload& upload, float share,
                                Tensors& gradients) {
  const c10::InferenceMode with_autograd(false);
  Tensors leaves;
  for (const auto& [name, tensor] : parameters) {
    leaves[name] = (tensor.is_inference() ? tensor.clone() : tensor.detach()).requires_grad_();
  }
  const at::Tensor sums = losses(leaves, upload).backward(value_weight_, share);
  for (const auto& [name, leaf] : leaves) {
    gradients[name] = leaf.grad().defined() ? leaf.grad() : at::zeros_like(leaf);
  }
  return sums;
}

at::Tensor LossTensors::backward(float value_weight, float share) const {
  policy.add(value, value_weight).mul(share).backward();
  return at::stack({policy.detach(), value.detach(), margin_error.detach()});
}

Losses losses_of(const at::Tensor& sums, double share) {
  const float* const sum = sums.data_ptr<float>();
  return {share * sum[0], share * sum[1], share * sum[2]};
}

}  // namespace boxilies
