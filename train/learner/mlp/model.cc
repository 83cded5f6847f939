#include "train/learner/mlp/model.h"

#include <ATen/ops/addmm.h>
#include <ATen/ops/clamp_min.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/threshold_backward.h>

namespace boxilies {
namespace {

// `kept` with that size, and of the same kind as `like`.
at::Tensor& sized(at::Tensor& kept, const at::Tensor& like, at::IntArrayRef size) {
  if (!kept.defined()) kept = like.new_empty(size);
  kept.resize_(size);
  return kept;
}

}  // namespace

at::Tensor Model::forward(const Tensors& parameters, const at::Tensor& embedded) {
  weights_.resize(names_.size());
  inputs_.resize(names_.size());
  const at::Tensor hidden = embedded.to(type_);
  for (std::size_t i = 0; i < names_.size(); ++i) {
    weights_[i] = parameters.at(names_[i] + ".weight").to(type_);
    const at::Tensor bias = parameters.at(names_[i] + ".bias").to(type_);
    at::clamp_min_out(sized(inputs_[i], hidden, hidden.sizes()), hidden, 0);
    if (names_[i] == kHead) {
      at::addmm_out(sized(outputs_, hidden, {hidden.size(0), bias.size(0)}), bias, inputs_[i],
                    weights_[i]);
    } else {
      hidden.add_(bias).addmm_(inputs_[i], weights_[i]);
    }
  }
  return outputs_.to(at::kFloat);
}

at::Tensor Model::backward(const at::Tensor& gradient, Tensors& gradients) {
  at::Tensor above = gradient.to(type_);
  for (std::size_t i = names_.size(); i-- > 0;) {
    const at::Tensor& input = inputs_[i];
    gradients[names_[i] + ".weight"] = input.t().mm(above).to(at::kFloat);
    gradients[names_[i] + ".bias"] = above.sum(0).to(at::kFloat);
    const bool is_head = names_[i] == kHead;
    at::Tensor& below = sized(is_head ? hidden_gradient_ : input_gradient_, input, input.sizes());
    at::mm_out(below, above, weights_[i].t());
    at::threshold_backward_out(below, below, input, 0);
    above = is_head ? below : above.add_(below);
  }
  return above.to(at::kFloat);
}

}  // namespace boxilies
