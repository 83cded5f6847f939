#pragma once

#include <array>
#include <map>
#include <string>

#include "train/learner/tensors.h"

namespace boxilies {

// SOAP (Vyas et al., 2024): AdamW in the eigenbasis of Shampoo's preconditioner, for each side of a
// matrix. Other arrays get plain AdamW. This is its state for one array, or for a stack of them.
struct Soap {
  // `side` is 0 for a matrix's rows and 1 for its columns.
  static bool preconditions(const ArraySpec& array, int side);

  // `number` counts from 1.
  void step(const at::Tensor& parameter, const at::Tensor& gradient, float learning_rate,
            float weight_decay, std::int64_t number) const;
  // After that step, if it is time. Only for one array.
  void renew_eigenbases(std::int64_t number) const;

  at::Tensor mean;
  at::Tensor square;
  // By side. Undefined for one that has none.
  std::array<at::Tensor, 2> eigenbases;
  std::array<at::Tensor, 2> preconditioners;
  bool is_embedding = false;
};

// By the names of the arrays, so that it can be saved and checked.
using Optimiser = std::map<std::string, Soap>;

// On the CPU. Throws InputError unless `saved` is empty or the state of an optimiser of that
// layout.
Optimiser make_optimiser(const Layout& layout, const Arrays& saved);
// Its tensors, by their names in checkpoints.
Tensors state_of(const Optimiser& optimiser);

}  // namespace boxilies
