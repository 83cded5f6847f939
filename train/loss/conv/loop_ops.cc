#include "train/loss/conv/loop_ops.h"

#include <algorithm>

namespace boxilies::conv {

LoopOps::LoopOps(int blocks, const Parameters& parameters, const DenseOps& dense) : dense_(dense) {
  for (const char* const name : kEmbeddingOfRow) embeddings_.emplace_back(parameters, name);
  for (int layer = 0; layer < layer_of(blocks, 0); ++layer) {
    layers_.emplace_back(parameters, layer_name(layer), dense);
  }
}

void LoopOps::start(const Batch& batch, GradientSum sum) {
  batch_ = &batch;
  sum_ = sum;
}

// The first that is free was used last, and so is likely in the CPU's cache.
LoopOps::Matrix LoopOps::allocate(int rows, int width) {
  auto free = std::ranges::find_if(buffers_, [](auto& each) { return each.use_count() == 1; });
  if (free == buffers_.end()) free = buffers_.insert(free, nullptr);
  if (const int size = (rows + 1) * width; !*free || (*free)->width() < size) {
    *free = std::make_shared<boxilies::Matrix<float>>(1, size + size / 4);
  }
  return {*free, rows, width};
}

LoopOps::Matrix LoopOps::zeros_like(const Matrix& matrix) {
  Matrix zeros = allocate(matrix.rows, matrix.width);
  std::fill_n(zeros.row(0), zeros.size(), 0.0F);
  return zeros;
}

std::span<const std::int32_t> LoopOps::features_of(Rows rows) const {
  if (rows == Rows::kNodes) return batch_->node_features;
  return rows == Rows::kStones ? batch_->stone_features : batch_->position_features;
}

std::span<const std::int32_t> LoopOps::feature_starts_of(Rows rows) {
  std::vector<std::int32_t>& starts = feature_starts_[static_cast<int>(rows)];
  const int each = kFeaturesOfRow[static_cast<int>(rows)];
  const std::size_t size = features_of(rows).size() / each + 1;
  while (starts.size() < size) starts.push_back(static_cast<int>(starts.size()) * each);
  return std::span(starts).first(size);
}

LoopOps::Matrix LoopOps::embed(Rows rows) {
  const EmbeddingLayer& table = embeddings_[static_cast<int>(rows)];
  const std::span<const std::int32_t> starts = feature_starts_of(rows);
  Matrix sums = allocate(static_cast<int>(starts.size()) - 1, table.width());
  table.forward(features_of(rows), starts, sums.row(0));
  return sums;
}

LoopOps::Matrix LoopOps::relu(const Matrix& values) {
  Matrix rectified = allocate(values.rows, values.width);
  dense_.rectify(values.row(0), values.size(), rectified.row(0));
  return rectified;
}

LoopOps::Matrix LoopOps::linear(int layer, const Matrix& input, const Matrix& residual) {
  Matrix out = residual.buffer ? residual : allocate(input.rows, layers_[layer].outputs());
  layers_[layer].forward(input.row(0), input.rows, residual.data(), out.row(0));
  return out;
}

std::pair<LoopOps::Matrix, LoopOps::Matrix> LoopOps::mix(const Matrix& nodes,
                                                         const Matrix& broadcast) {
  const Matrix u = allocate(nodes.rows, broadcast.width);
  const Matrix pooled = allocate(broadcast.rows, 2 * u.width);
  std::fill_n(nodes.row(-1), nodes.width, 0.0F);
  ops_.pass_messages({nodes.row(0), batch_->links[0].data(), broadcast.row(0)}, u.width,
                     batch_->node_groups(), u.row(0), pooled.row(0));
  return {u, pooled};
}

LoopOps::Matrix LoopOps::pool(const Matrix& values, Rows rows) {
  Matrix pooled = allocate(batch_->size(), (rows == Rows::kStones ? 4 : 2) * values.width);
  ops_.pool(values.row(0), values.width, groups_of(rows), pooled.row(0));
  return pooled;
}

void LoopOps::embed_backward(const Matrix& slope, Rows rows) {
  embeddings_[static_cast<int>(rows)].backward(features_of(rows), feature_starts_of(rows),
                                               slope.row(0), sum_);
}

LoopOps::Matrix LoopOps::linear_backward(int layer, const Matrix& input, const Matrix& slope,
                                         bool through_relu, const Matrix& sum) {
  Matrix out = sum.buffer ? sum : allocate(input.rows, input.width);
  layers_[layer].backward(input.row(0), slope.row(0), input.rows, sum_,
                          through_relu ? input.row(0) : nullptr, sum.data(), out.row(0));
  return out;
}

std::pair<LoopOps::Matrix, LoopOps::Matrix> LoopOps::mix_backward(const Matrix& slope) {
  const Matrix nodes = allocate(slope.rows, 2 * slope.width);
  const Matrix broadcast = allocate(batch_->size(), slope.width);
  std::fill_n(slope.row(-1), slope.width, 0.0F);
  dense_.pass_back(slope.row(0), slope.width, batch_->links[0].data(), batch_->node_groups(),
                   nodes.row(0), broadcast.row(0));
  return {nodes, broadcast};
}

void LoopOps::pool_backward(const Matrix& slope, Rows rows, const Matrix& rectified,
                            const Matrix& sum) {
  dense_.pool_back(slope.row(0), sum.width, groups_of(rows), rectified.row(0), sum.row(0));
}

}  // namespace boxilies::conv
