#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "agents/network/conv/mixing.h"
#include "agents/ops/matrix.h"
#include "train/loss/conv/passes.h"
#include "train/loss/dense_ops.h"

namespace boxilies::conv {

// An array of the network, as a learner holds it.
struct Parameter {
  const float* values;
  const float* transposed;  // Only of a layer's weight.
  float* gradient;
  int rows;
  int columns;
};
using Parameters = std::function<Parameter(const std::string& name)>;

// The steps of Passes, in loops on the CPU.
class LoopOps {
 public:
  // Rows with no gap between them. Copies share them, and they are used again when none is left.
  struct Matrix {
    float* row(std::ptrdiff_t index) const { return buffer->row(0) + index * width; }
    std::ptrdiff_t size() const { return std::ptrdiff_t{rows} * width; }

    std::shared_ptr<boxilies::Matrix<float>> buffer;
    int rows = 0;
    int width = 0;
  };

  explicit LoopOps(const DenseOps& dense) : dense_(dense) {}

  // Both must last until the passes have ended.
  void start(const Batch& batch, const Parameters& parameters);
  Matrix zeros_like(const Matrix& matrix);

  Matrix embed(const std::string& name, Rows rows);
  Matrix relu(const Matrix& values);
  static Matrix as_factor(const Matrix& input) { return input; }
  Matrix linear(const std::string& name, const Matrix& input, const Matrix& residual);
  // relu(u), from [own, passed] and the broadcast.
  Matrix mix(const Matrix& nodes, const Matrix& broadcast);
  // A row for each position: of its nodes, or of the stones of both hands.
  Matrix pool(const Matrix& values, Rows rows);
  static Matrix with_moves(const Matrix& nodes) { return nodes; }

  void embed_backward(const std::string& name, const Matrix& slope, Rows rows);
  void relu_backward(const Matrix& rectified, const Matrix& slope) const;
  Matrix linear_backward(const std::string& name, const Matrix& input, const Matrix& slope,
                         bool through_relu, const Matrix& sum);
  std::pair<Matrix, Matrix> mix_backward(const Matrix& slope);
  // It adds to `sum`.
  void pool_backward(const Matrix& slope, Rows rows, const Matrix& sum);

 private:
  // There is room for one more row.
  Matrix allocate(int rows, int width);
  const std::vector<std::int32_t>& features_of(Rows rows) const;
  std::span<const std::int32_t> starts_of(Rows rows) const {
    return rows == Rows::kStones ? batch_->stone_starts : batch_->node_starts;
  }
  const float* weights_of(Rows rows) const {
    return rows == Rows::kStones ? batch_->copies.data() : nullptr;
  }

  DenseOps dense_;
  RowOps ops_ = simd_row_ops();
  const Batch* batch_ = nullptr;
  const Parameters* parameters_ = nullptr;
  std::vector<std::int32_t> mixed_rows_;
  std::vector<std::int32_t> linked_rows_;  // kSides for each node. The row after the last is none.
  std::vector<std::shared_ptr<boxilies::Matrix<float>>> buffers_;
};

}  // namespace boxilies::conv
