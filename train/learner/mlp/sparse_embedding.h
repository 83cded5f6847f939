#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/ops/row_ops.h"
#include "train/learner/tensors.h"

namespace boxilies::mlp {

// The features of a batch, and the sums of their embeddings.
class SparseEmbedding {
 public:
  void clear();
  void add_position(std::span<const std::int32_t> features);
  void append(const SparseEmbedding& other);
  std::int64_t positions() const { return std::ssize(features_.starts) - 1; }

  // From [features, width] to [positions, width], on any device and under autograd.
  at::Tensor embedding_bag(const at::Tensor& table) const;
  // The same on the CPU, with the kernel's arithmetic, which is several times as fast.
  at::Tensor forward(const at::Tensor& table) const;
  // From the gradient of that result to the gradient of the table.
  at::Tensor backward(const at::Tensor& gradient, std::int64_t feature_count);

 private:
  // List i is members[starts[i]] up to members[starts[i + 1]].
  struct Lists {
    std::vector<std::int32_t> members;
    std::vector<std::int32_t> starts = {0};
  };

  at::Tensor sum_rows(const at::Tensor& matrix, const Lists& lists) const;

  RowOps ops_ = simd_row_ops();
  Lists features_;   // Of each position.
  Lists positions_;  // Of each feature.
};

}  // namespace boxilies::mlp
