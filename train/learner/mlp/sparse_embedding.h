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

  // From [features, width] to [positions, width], with the kernel's arithmetic. It is several times
  // as fast as embedding_bag().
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
