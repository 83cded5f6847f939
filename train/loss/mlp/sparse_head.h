#pragma once

#include <span>
#include <vector>

#include "agents/network/mlp/views.h"
#include "agents/ops/matrix.h"
#include "train/loss/layers.h"

namespace boxilies::mlp {

// The head as a SharedLayer, but for one sample at a time and only its `listed` outputs. Most
// outputs are terms of moves that a position doesn't have.
class SparseHead {
 public:
  SparseHead(const Parameters& parameters, const Views& views, int value_outputs);

  // A shard's samples come between these two.
  void start();
  void finish(GradientSum sum);

  // The value's outputs are the first of `listed`.
  void forward(const float* input, std::span<const std::int32_t> listed, float* out);
  // After that, sets `out` to the input's slope where the input is positive.
  void backward(const float* input, std::span<const std::int32_t> listed, const float* slope,
                float* out);

 private:
  ListedColumns columns(int views, std::span<const std::int32_t> listed) const;

  Parameter weight_;
  Parameter bias_;
  Views views_;
  int value_outputs_;
  std::vector<std::int32_t> all_views_;
  std::vector<float> pooled_;
  std::vector<float> pooled_slope_;
  DenseOps ops_ = simd_dense_ops();
  // By output, for all views.
  std::vector<float> biases_;
  std::vector<float> bias_gradient_;
  Matrix<float> transposed_gradient_;  // In one row, which is aligned.
  std::vector<float> gradient_;
};

}  // namespace boxilies::mlp
