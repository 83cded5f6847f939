#include "train/learner/conv/joins.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "agents/network/conv/network.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {
namespace {

float* floats_of(const at::Tensor& tensor) { return tensor.data_ptr<float>(); }
int width_of(const at::Tensor& tensor) { return static_cast<int>(tensor.size(1)); }

// The rows that mix() sums.
at::Tensor mixed_terms_of(const at::Tensor& nodes, const at::Tensor& broadcast) {
  return at::cat({nodes.view({-1, broadcast.size(1)}), broadcast,
                  at::zeros({1, broadcast.size(1)}, nodes.options())});
}

}  // namespace

TensorJoins::TensorJoins(const Batch& batch, at::Device device)
    : Joins(batch),
      positions_(pooled(Groups::kPositions, device)),
      hands_(pooled(Groups::kHands, device)) {
  std::vector<std::int32_t> rows;
  list_mixed_rows(batch, rows);
  mixed_ = equal_bags(rows, kMixedRows, device);
}

at::Tensor TensorJoins::Bags::sums(const at::Tensor& table) const {
  return std::get<0>(at::embedding_bag(table, rows, starts));
}

TensorJoins::Bags TensorJoins::equal_bags(const std::vector<std::int32_t>& rows, int each,
                                          at::Device device) {
  const at::Tensor listed = to_tensor(rows, {std::ssize(rows)}, device);
  return {listed, at::arange(0, std::ssize(rows), each, listed.options())};
}

TensorJoins::Pooled TensorJoins::pooled(Groups groups, at::Device device) const {
  const std::span<const std::int32_t> starts = starts_of(groups);
  std::vector<float> sizes(starts.size() - 1);
  for (int group = 0; group < std::ssize(sizes); ++group) {
    sizes[group] = pooled_size(starts, weights_of(groups), group);
  }
  const at::Tensor firsts =
      to_tensor(std::vector(starts.begin(), starts.end() - 1), {std::ssize(sizes)}, device);
  return {{at::arange(starts.back(), firsts.options()), firsts},
          to_tensor(sizes, {std::ssize(sizes), 1}, device)};
}

at::Tensor TensorJoins::embed(const at::Tensor& table, const std::vector<std::int32_t>& features,
                              int each) const {
  return equal_bags(features, each, table.device()).sums(table);
}

at::Tensor TensorJoins::mix(const at::Tensor& nodes, const at::Tensor& broadcast) const {
  return mixed_.sums(mixed_terms_of(nodes, broadcast));
}

at::Tensor TensorJoins::pool(const at::Tensor& rows, Groups groups) const {
  const bool of_hands = groups == Groups::kHands;
  const auto& [bags, sizes] = of_hands ? hands_ : positions_;
  const at::Tensor sums = bags.sums(
      of_hands ? rows.mul(to_tensor(batch().copies, {rows.size(0), 1}, rows.device())) : rows);
  return at::cat({sums.div(sizes), sums.mul(kSumScale)}, 1);
}

at::Tensor LoopJoins::embed(const at::Tensor& table, const std::vector<std::int32_t>& features,
                            int each) const {
  const int rows = static_cast<int>(features.size()) / each;
  const at::Tensor sums = at::empty({rows, table.size(1)}, at::kFloat);
  ops_.sum_lists(floats_of(table), width_of(table), features.data(), each, rows, floats_of(sums));
  return sums;
}

at::Tensor LoopJoins::mix(const at::Tensor& nodes, const at::Tensor& broadcast) const {
  return embed(mixed_terms_of(nodes, broadcast), mixed_rows_, kMixedRows);
}

at::Tensor LoopJoins::pool(const at::Tensor& rows, Groups groups) const {
  const at::Tensor pooled =
      at::empty({std::ssize(starts_of(groups)) - 1, 2 * rows.size(1)}, at::kFloat);
  conv::pool(ops_, floats_of(rows), width_of(rows), starts_of(groups), weights_of(groups),
             floats_of(pooled));
  return pooled;
}

void LoopJoins::embed_backward(const at::Tensor& gradient,
                               const std::vector<std::int32_t>& features, const at::Tensor& table) {
  const std::ptrdiff_t width = gradient.size(1);
  const std::ptrdiff_t each = std::ssize(features) / gradient.size(0);
  const float* const from = floats_of(gradient);
  float* const to = floats_of(table);
  for (std::ptrdiff_t row = 0; row < gradient.size(0); ++row) {
    for (const std::int32_t feature : std::span(features).subspan(row * each, each)) {
      add_scaled(from + row * width, 1, static_cast<int>(width), to + feature * width);
    }
  }
}

void LoopJoins::pool_backward(const at::Tensor& gradient, Groups groups,
                              const at::Tensor& rows) const {
  const std::span<const std::int32_t> starts = starts_of(groups);
  const float* const weights = weights_of(groups);
  const int width = width_of(rows);
  const float* from = floats_of(gradient);
  float* const to = floats_of(rows);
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
  const at::Tensor nodes = at::empty({batch().nodes(), std::int64_t{2} * width}, at::kFloat);
  const at::Tensor broadcast = at::zeros({batch().size(), width}, at::kFloat);
  const float* const from = floats_of(gradient);
  float* to = floats_of(nodes);
  float* sum = floats_of(broadcast);
  for (int position = 0; position < batch().size(); ++position, sum += width) {
    for (std::ptrdiff_t node = batch().node_starts[position];
         node < batch().node_starts[position + 1]; ++node) {
      to = std::copy_n(from + node * width, width, to);
      ops_.sum_rows(from, width, batch().links[node].nodes.data(), batch().links[node].size, to);
      to += width;
      add_scaled(from + node * width, 1, width, sum);
    }
  }
  return {nodes, broadcast};
}

}  // namespace boxilies::conv
