#pragma once

#include <string>

#include "train/learner/tensors.h"

namespace boxilies {

// SOAP (Vyas et al., 2024): AdamW in the eigenbasis of Shampoo's preconditioner, for each side of a
// matrix. Other arrays get plain AdamW. Its state is kept by the parameters' names, so it can be
// saved and checked.
class Optimiser {
 public:
  // Throws InputError unless `saved` is empty or the state() of an optimiser of that layout.
  Optimiser(Layout layout, const Arrays& saved, float weight_decay, at::Device device);

  // `number` counts from 1. Threads may step different parameters at once.
  void step(const std::string& name, const at::Tensor& parameter, const at::Tensor& gradient,
            float learning_rate, std::int64_t number) const;
  Arrays state() const { return to_arrays(state_); }

 private:
  // `side` is 0 for a matrix's rows and 1 for its columns. Null if that side has none.
  const at::Tensor* eigenbasis_of(const std::string& name, int side) const;
  void update_preconditioner(const std::string& name, int side, const at::Tensor& gradient,
                             std::int64_t number) const;

  Layout layout_;
  Tensors state_;
  float weight_decay_;
};

}  // namespace boxilies
