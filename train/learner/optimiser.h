#pragma once

#include <cstdint>
#include <string>

#include "train/learner/tensors.h"

namespace boxilies {

// SOAP (Vyas et al., 2024): AdamW, run for each matrix along the principal axes of its gradients.
// Its state is kept by the parameters' names, so it can be saved and checked.
class Optimiser {
 public:
  // Throws InputError unless `saved` is empty or the state() of an optimiser of such parameters.
  Optimiser(const Tensors& parameters, const Arrays& saved, float weight_decay);

  // `number` counts from 1.
  void step(const Tensors& parameters, const Tensors& gradients, float learning_rate,
            std::int64_t number);
  Arrays state() const;

 private:
  // `side` is 0 for a matrix's rows and 1 for its columns.
  void update_preconditioner(const std::string& name, int side, const at::Tensor& gradient,
                             std::int64_t number);
  at::Tensor to_eigenbasis(const std::string& name, at::Tensor tensor) const;
  // parameter = kept * parameter + change, which is along the axes.
  void add_from_eigenbasis(const std::string& name, at::Tensor change, float kept,
                           const at::Tensor& parameter) const;

  Tensors state_;
  float weight_decay_;
};

}  // namespace boxilies
