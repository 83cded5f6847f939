#pragma once

#include <vector>

#include "train/learner/optimiser.h"

namespace boxilies {

// Where a network's arrays and their optimiser lie in one flat tensor. Arrays that the optimiser
// treats alike are padded to one size and stacked, so a few kernels update them all.
class Stacks {
 public:
  struct Stack {
    at::Tensor parameters;  // [arrays, rows, columns]
    Soap soap;
  };
  // Views of such a tensor.
  struct Views {
    std::vector<Stack> stacks;
    Tensors parameters;
    Optimiser optimiser;
  };

  explicit Stacks(const Layout& layout);

  std::int64_t size() const { return size_; }
  // The parameters come first.
  std::int64_t parameters_size() const { return parameters_size_; }
  Views views_of(const at::Tensor& flat) const;

 private:
  struct Group {
    Layout arrays;
    std::array<std::int64_t, 2> sides{};
  };

  std::vector<Group> groups_;
  std::int64_t parameters_size_ = 0;
  std::int64_t size_ = 0;
};

}  // namespace boxilies
