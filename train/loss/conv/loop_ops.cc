#include "train/loss/conv/loop_ops.h"

#include <algorithm>

namespace boxilies::conv {

void LoopOps::start(const Batch& batch, const Parameters& parameters) {
  batch_ = &batch;
  parameters_ = &parameters;
  list_mixed_rows(batch, mixed_rows_);
  linked_rows_.clear();
  for (const auto& [linked, size] : batch.links) {
    for (int i = 0; i < kSides; ++i) linked_rows_.push_back(i < size ? linked[i] : batch.nodes());
  }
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

const std::vector<std::int32_t>& LoopOps::features_of(Rows rows) const {
  if (rows == Rows::kNodes) return batch_->node_features;
  return rows == Rows::kStones ? batch_->stone_features : batch_->position_features;
}

LoopOps::Matrix LoopOps::embed(const std::string& name, Rows rows) {
  const Parameter table = (*parameters_)(name);
  const std::vector<std::int32_t>& features = features_of(rows);
  const int each = kFeaturesOfRow[static_cast<int>(rows)];
  Matrix sums = allocate(static_cast<int>(features.size()) / each, table.columns);
  ops_.sum_lists(table.values, sums.width, features.data(), each, sums.rows, sums.row(0));
  return sums;
}

LoopOps::Matrix LoopOps::relu(const Matrix& values) {
  Matrix rectified = allocate(values.rows, values.width);
  dense_.rectify(values.row(0), values.size(), rectified.row(0));
  return rectified;
}

LoopOps::Matrix LoopOps::linear(const std::string& name, const Matrix& input,
                                const Matrix& residual) {
  const Parameter weight = (*parameters_)(name + ".weight");
  Matrix out = residual.buffer ? residual : allocate(input.rows, weight.columns);
  dense_.multiply({input.row(0), input.width, 1, weight.values, input.rows, input.width, out.width,
                   out.row(0), (*parameters_)(name + ".bias").values, nullptr,
                   residual.buffer ? residual.row(0) : nullptr});
  return out;
}

LoopOps::Matrix LoopOps::mix(const Matrix& nodes, const Matrix& broadcast) {
  Matrix u = allocate(nodes.rows, broadcast.width);
  const Matrix terms = allocate(mixed_terms(*batch_), u.width);
  float* const after_nodes = std::copy_n(nodes.row(0), nodes.size(), terms.row(0));
  std::fill_n(std::copy_n(broadcast.row(0), broadcast.size(), after_nodes), u.width, 0.0F);
  ops_.sum_lists(terms.row(0), u.width, mixed_rows_.data(), kMixedRows, u.rows, u.row(0));
  dense_.rectify(u.row(0), u.size(), u.row(0));
  return u;
}

LoopOps::Matrix LoopOps::pool(const Matrix& values, Rows rows) {
  Matrix pooled = allocate(batch_->size(), (rows == Rows::kStones ? 4 : 2) * values.width);
  conv::pool(ops_, values.row(0), values.width, starts_of(rows), weights_of(rows), pooled.row(0));
  return pooled;
}

void LoopOps::embed_backward(const std::string& name, const Matrix& slope, Rows rows) {
  const Parameter table = (*parameters_)(name);
  std::fill_n(table.gradient, table.rows * table.columns, 0.0F);
  const std::ptrdiff_t each = kFeaturesOfRow[static_cast<int>(rows)];
  for (std::ptrdiff_t row = 0; row < slope.rows; ++row) {
    for (const std::ptrdiff_t feature : std::span(features_of(rows)).subspan(row * each, each)) {
      dense_.add_scaled(slope.row(row), 1, slope.width, table.gradient + feature * slope.width);
    }
  }
}

void LoopOps::relu_backward(const Matrix& rectified, const Matrix& slope) const {
  dense_.keep_where(rectified.row(0), slope.size(), slope.row(0));
}

LoopOps::Matrix LoopOps::linear_backward(const std::string& name, const Matrix& input,
                                         const Matrix& slope, bool through_relu,
                                         const Matrix& sum) {
  const Parameter weight = (*parameters_)(name + ".weight");
  dense_.multiply({input.row(0), 1, input.width, slope.row(0), input.width, input.rows, slope.width,
                   weight.gradient});
  constexpr float kOne = 1;
  simd_dense_ops().multiply({&kOne, 0, 0, slope.row(0), 1, slope.rows, slope.width,
                             (*parameters_)(name + ".bias").gradient});
  Matrix out = sum.buffer ? sum : allocate(input.rows, input.width);
  dense_.multiply({slope.row(0), slope.width, 1, weight.transposed, slope.rows, slope.width,
                   out.width, out.row(0), nullptr, through_relu ? input.row(0) : nullptr,
                   sum.buffer ? sum.row(0) : nullptr});
  return out;
}

// Links go both ways, so what a node passed gets the slopes of the nodes that it is linked with.
std::pair<LoopOps::Matrix, LoopOps::Matrix> LoopOps::mix_backward(const Matrix& slope) {
  const int width = slope.width;
  const Matrix nodes = allocate(slope.rows, 2 * width);
  const Matrix broadcast = zeros_like({.rows = batch_->size(), .width = width});
  std::fill_n(slope.row(slope.rows), width, 0.0F);
  for (int position = 0; position < batch_->size(); ++position) {
    for (std::ptrdiff_t node = batch_->node_starts[position];
         node < batch_->node_starts[position + 1]; ++node) {
      float* const passed = std::copy_n(slope.row(node), width, nodes.row(node));
      ops_.sum_rows(slope.row(0), width, &linked_rows_[node * kSides], kSides, passed);
      dense_.add_scaled(slope.row(node), 1, width, broadcast.row(position));
    }
  }
  return {nodes, broadcast};
}

void LoopOps::pool_backward(const Matrix& slope, Rows rows, const Matrix& sum) {
  const std::span<const std::int32_t> starts = starts_of(rows);
  const float* const weights = weights_of(rows);
  const int width = sum.width;
  const Matrix each = allocate(1, width);
  const float* from = slope.row(0);
  for (int group = 0; group + 1 < std::ssize(starts); ++group, from += std::ptrdiff_t{2} * width) {
    std::fill_n(each.row(0), width, 0.0F);
    dense_.add_scaled(from, 1 / pooled_size(starts, weights, group), width, each.row(0));
    dense_.add_scaled(from + width, kSumScale, width, each.row(0));
    for (std::ptrdiff_t row = starts[group]; row < starts[group + 1]; ++row) {
      dense_.add_scaled(each.row(0), weights == nullptr ? 1 : weights[row], width, sum.row(row));
    }
  }
}

}  // namespace boxilies::conv
