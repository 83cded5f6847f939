#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "agents/ops/matrix.h"
#include "train/loss/conv/passes.h"
#include "train/loss/layers.h"

namespace boxilies::conv {

// The steps of Passes, in loops on the CPU.
class LoopOps {
 public:
  // Rows with no gap between them, after a spare one. Copies share them, and they are used again
  // when none is left.
  struct Matrix {
    float* row(std::ptrdiff_t index) const { return buffer->row(0) + (index + 1) * width; }
    float* data() const { return buffer ? row(0) : nullptr; }
    std::ptrdiff_t size() const { return std::ptrdiff_t{rows} * width; }

    std::shared_ptr<boxilies::Matrix<float>> buffer;
    int rows = 0;
    int width = 0;
  };

  LoopOps(int blocks, const Parameters& parameters, const DenseOps& dense);

  // Both must last until the passes have ended.
  void start(const Batch& batch, GradientSum sum);
  Matrix zeros_like(const Matrix& matrix);

  Matrix embed(Rows rows);
  Matrix relu(const Matrix& values);
  static Matrix as_factor(const Matrix& input) { return input; }
  Matrix linear(int layer, const Matrix& input, const Matrix& residual);
  // relu(u) and its pool, from [own, passed] and the broadcast.
  std::pair<Matrix, Matrix> mix(const Matrix& nodes, const Matrix& broadcast);
  // A row for each position: of its nodes, or of the stones of both hands.
  Matrix pool(const Matrix& values, Rows rows);
  static Matrix with_moves(const Matrix& nodes) { return nodes; }

  void embed_backward(const Matrix& slope, Rows rows);
  Matrix linear_backward(int layer, const Matrix& input, const Matrix& slope, bool through_relu,
                         const Matrix& sum);
  std::pair<Matrix, Matrix> mix_backward(const Matrix& slope);
  // It adds to `sum`, and takes that back through the ReLU that gave `rectified`.
  void pool_backward(const Matrix& slope, Rows rows, const Matrix& rectified, const Matrix& sum);

 private:
  Matrix allocate(int rows, int width);
  std::span<const std::int32_t> features_of(Rows rows) const;
  std::span<const std::int32_t> feature_starts_of(Rows rows);
  Groups groups_of(Rows rows) const {
    return rows == Rows::kStones ? batch_->hand_groups() : batch_->node_groups();
  }

  DenseOps dense_;
  RowOps ops_ = simd_row_ops();
  std::vector<EmbeddingLayer> embeddings_;  // By Rows.
  std::vector<DenseLayer> layers_;
  const Batch* batch_ = nullptr;
  GradientSum sum_;
  std::array<std::vector<std::int32_t>, kFeaturesOfRow.size()> feature_starts_;
  std::vector<std::shared_ptr<boxilies::Matrix<float>>> buffers_;
};

}  // namespace boxilies::conv
