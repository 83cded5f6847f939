#pragma once

#include <string>
#include <vector>

#include "train/learner/tensors.h"

namespace boxilies {

// The network of Weights after its embedding. Its backward pass is written out, so that a step
// reuses its tensors and allocates next to nothing.
class Model {
 public:
  // Computes in `type`. What it takes and gives is float.
  Model(NetworkShape shape, at::ScalarType type) : names_(linear_names(shape)), type_(type) {}

  // From [batch, width], which it overwrites, to [batch, outputs].
  at::Tensor forward(const Tensors& parameters, const at::Tensor& embedded);
  // From the gradient of the last outputs. Sets `gradients` for each layer's parameters, and
  // returns that of `embedded`.
  at::Tensor backward(const at::Tensor& gradient, Tensors& gradients);

 private:
  std::vector<std::string> names_;
  at::ScalarType type_;
  std::vector<at::Tensor> weights_;  // By layer, in `type`.
  std::vector<at::Tensor> inputs_;   // By layer, after ReLU.
  at::Tensor outputs_;
  at::Tensor hidden_gradient_;
  at::Tensor input_gradient_;
};

}  // namespace boxilies
