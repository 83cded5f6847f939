#pragma once

#include <cstdint>

#include "train/learner/tensors.h"

namespace boxilies {

// AdamW. Its state is kept by the parameters' names, so it can be saved and checked.
class Optimiser {
 public:
  // Throws InputError unless `saved` is empty or the state() of an optimiser of such parameters.
  Optimiser(const Tensors& parameters, const Arrays& saved, float weight_decay);

  // `number` counts from 1.
  void step(const Tensors& parameters, float learning_rate, std::int64_t number);
  Arrays state() const;

 private:
  Tensors state_;
  float weight_decay_;
};

}  // namespace boxilies
