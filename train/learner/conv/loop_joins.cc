#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "agents/network/conv/network.h"
#include "train/learner/conv/joins.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {
namespace {

float* floats_of(const at::Tensor& tensor) { return tensor.data_ptr<float>(); }
int width_of(const at::Tensor& tensor) { return static_cast<int>(tensor.size(1)); }

}  // namespace

const std::vector<std::int32_t>& LoopJoins::features_of(Rows rows) const {
  if (rows == Rows::kNodes) return batch_.node_features;
  return rows == Rows::kStones ? batch_.stone_features : batch_.position_features;
}

at::Tensor LoopJoins::sum_lists(const at::Tensor& table, const std::vector<std::int32_t>& lists,
                                int each) const {
  const int rows = static_cast<int>(lists.size()) / each;
  const at::Tensor sums = at::empty({rows, table.size(1)}, at::kFloat);
  ops_.sum_lists(floats_of(table), width_of(table), lists.data(), each, rows, floats_of(sums));
  return sums;
}

at::Tensor LoopJoins::embed(const at::Tensor& table, Rows rows) const {
  return sum_lists(table, features_of(rows), kFeaturesOfRow[static_cast<int>(rows)]);
}

at::Tensor LoopJoins::mix(const at::Tensor& nodes, const at::Tensor& broadcast) const {
  const std::int64_t width = broadcast.size(1);
  return sum_lists(at::cat({nodes.view({-1, width}), broadcast, at::zeros({1, width}, at::kFloat)}),
                   mixed_rows_, kMixedRows);
}

at::Tensor LoopJoins::pool(const at::Tensor& values, Rows rows) const {
  const at::Tensor pooled =
      at::empty({std::ssize(starts_of(rows)) - 1, 2 * values.size(1)}, at::kFloat);
  conv::pool(ops_, floats_of(values), width_of(values), starts_of(rows), weights_of(rows),
             floats_of(pooled));
  return pooled;
}

at::Tensor LoopJoins::embed_backward(const at::Tensor& gradient, Rows rows,
                                     std::int64_t table_size) const {
  const std::vector<std::int32_t>& features = features_of(rows);
  const std::ptrdiff_t width = gradient.size(1);
  const at::Tensor table = at::zeros({table_size, width}, at::kFloat);
  const std::ptrdiff_t each = std::ssize(features) / gradient.size(0);
  const float* const from = floats_of(gradient);
  float* const to = floats_of(table);
  for (std::ptrdiff_t row = 0; row < gradient.size(0); ++row) {
    for (const std::int32_t feature : std::span(features).subspan(row * each, each)) {
      add_scaled(from + row * width, 1, static_cast<int>(width), to + feature * width);
    }
  }
  return table;
}

void LoopJoins::pool_backward(const at::Tensor& gradient, Rows rows,
                              const at::Tensor& values) const {
  const std::span<const std::int32_t> starts = starts_of(rows);
  const float* const weights = weights_of(rows);
  const int width = width_of(values);
  const float* from = floats_of(gradient);
  float* const to = floats_of(values);
  std::vector<float> each(width);
  for (int group = 0; group + 1 < std::ssize(starts); ++group, from += std::ptrdiff_t{2} * width) {
    std::ranges::fill(each, 0);
    add_scaled(from, 1 / pooled_size(starts, weights, group), width, each.data());
    add_scaled(from + width, kSumScale, width, each.data());
    for (std::ptrdiff_t row = starts[group]; row < starts[group + 1]; ++row) {
      add_scaled(each.data(), weights == nullptr ? 1 : weights[row], width, to + row * width);
    }
  }
}

// Links go both ways, so what a node passed gets the gradients of the nodes that it is linked with.
std::pair<at::Tensor, at::Tensor> LoopJoins::mix_backward(const at::Tensor& gradient) const {
  const int width = width_of(gradient);
  const at::Tensor nodes = at::empty({batch_.nodes(), std::int64_t{2} * width}, at::kFloat);
  const at::Tensor broadcast = at::zeros({batch_.size(), width}, at::kFloat);
  const float* const from = floats_of(gradient);
  float* to = floats_of(nodes);
  float* sum = floats_of(broadcast);
  for (int position = 0; position < batch_.size(); ++position, sum += width) {
    for (std::ptrdiff_t node = batch_.node_starts[position];
         node < batch_.node_starts[position + 1]; ++node) {
      to = std::copy_n(from + node * width, width, to);
      ops_.sum_rows(from, width, batch_.links[node].nodes.data(), batch_.links[node].size, to);
      to += width;
      add_scaled(from + node * width, 1, width, sum);
    }
  }
  return {nodes, broadcast};
}

}  // namespace boxilies::conv
