#include "train/learner/conv/tensor_ops.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

namespace boxilies::conv {
namespace {

// The sum of each list of rows. List i begins at starts[i].
at::Tensor bag_sums(const at::Tensor& table, const at::Tensor& rows, const at::Tensor& starts,
                    const std::optional<at::Tensor>& weights = std::nullopt) {
  return std::get<0>(at::embedding_bag(table, rows, starts, false, 0, false, weights));
}

}  // namespace

void TensorOps::Constants::grow_for(const Packed& packed, const at::Tensor& node_embedding) {
  const std::int64_t needed = std::max(packed.sizes.nodes, packed.sizes.stones);
  if (counting.defined() && counting.size(0) >= needed) return;
  counting = at::arange(2 * needed, node_embedding.options().dtype(at::kInt));
  for (int rows = 0; rows < 3; ++rows) {
    feature_starts[rows] = counting.to(at::kLong).mul(kFeaturesOfRow[rows]);
  }
  mixed_starts = counting.mul(kMixedRows);
  zeros = at::zeros({1, node_embedding.size(1)}, node_embedding.options());
  one = at::ones({}, node_embedding.options());
}

TensorOps::TensorOps(const Tensors& parameters, at::ScalarType type, const Packed& packed,
                     const Upload& upload, const Constants& constants, std::int64_t policy_nodes)
    : parameters_(parameters),
      type_(type),
      packed_(packed),
      upload_(upload),
      constants_(constants),
      policy_nodes_(policy_nodes),
      factors_(upload[packed.factors].to(constants.one.scalar_type())) {
  const Segment::Sizes& sizes = packed.sizes;
  const at::Tensor features = upload[packed.features].to(at::kLong);
  std::int64_t first = 0;
  for (int rows = 0; const std::int64_t count : {sizes.nodes, sizes.stones, sizes.positions}) {
    const int each = kFeaturesOfRow[rows];
    features_[rows++] = features.narrow(0, first, count * each).view({count, each});
    first += count * each;
  }
}

at::Tensor TensorOps::factors_of(Rows rows) const {
  const std::int64_t positions = packed_.sizes.positions;
  return (rows == Rows::kStones ? factors_.narrow(0, 2 * positions, 4 * positions)
                                : factors_.narrow(0, 0, 2 * positions))
      .view({-1, 2, 1});
}

at::Tensor TensorOps::copies() const {
  return factors_.slice(0, std::int64_t{6} * packed_.sizes.positions);
}

at::Tensor TensorOps::embed(Rows rows) const {
  const at::Tensor& features = features_[static_cast<int>(rows)];
  return bag_sums(parameters_.at(kEmbeddingOfRow[static_cast<int>(rows)]), features.view(-1),
                  constants_.feature_starts[static_cast<int>(rows)].narrow(0, 0, features.size(0)));
}

at::Tensor TensorOps::linear(int layer, const at::Tensor& input, const at::Tensor& residual) {
  const std::string name = layer_name(layer);
  const at::Tensor& weight = weights_[name] = parameters_.at(name + ".weight").to(type_);
  const at::Tensor& bias = parameters_.at(name + ".bias");
  const at::Tensor out = bias.to(type_).addmm(input, weight).to(bias.scalar_type());
  return residual.defined() ? out.add_(residual) : out;
}

std::pair<at::Tensor, at::Tensor> TensorOps::mix(const at::Tensor& nodes,
                                                 const at::Tensor& broadcast) const {
  const std::int64_t width = broadcast.size(1);
  const at::Tensor u =
      bag_sums(at::cat({nodes.view({-1, width}), broadcast, constants_.zeros}),
               upload_[packed_.mixed_rows], constants_.mixed_starts.narrow(0, 0, nodes.size(0)))
          .relu_();
  return {u, pool(u, Rows::kNodes)};
}

at::Tensor TensorOps::sums_of_groups(const at::Tensor& values, Rows rows) const {
  const at::Tensor all = constants_.counting.narrow(0, 0, values.size(0));
  return rows == Rows::kStones ? bag_sums(values, all, upload_[packed_.stone_starts], copies())
                               : bag_sums(values, all, upload_[packed_.node_starts]);
}

at::Tensor TensorOps::pool(const at::Tensor& values, Rows rows) const {
  return sums_of_groups(values, rows)
      .unsqueeze(1)
      .mul(factors_of(rows))
      .view({packed_.sizes.positions, -1});
}

// As a product with the counts of the features. Atomic sums into so few rows would be slow, and in
// 16 bits they would lose the small terms.
void TensorOps::embed_backward(const at::Tensor& slope, Rows rows) {
  const char* const name = kEmbeddingOfRow[static_cast<int>(rows)];
  const at::Tensor& features = features_[static_cast<int>(rows)];
  gradients_[name] = at::zeros({features.size(0), parameters_.at(name).size(0)}, slope.options())
                         .scatter_add_(1, features, constants_.one.expand_as(features))
                         .t()
                         .mm(slope);
}

at::Tensor TensorOps::linear_backward(int layer, const at::Tensor& input, const at::Tensor& slope,
                                      bool through_relu, const at::Tensor& sum) {
  const std::string name = layer_name(layer);
  const at::Tensor factor = as_factor(slope);
  gradients_[name + ".weight"] = input.t().mm(factor).to(slope.scalar_type());
  gradients_[name + ".bias"] = slope.sum(0);
  const at::Tensor out = factor.mm(weights_.at(name).t()).to(slope.scalar_type());
  if (through_relu) relu_backward(input, out);
  return sum.defined() ? sum.add_(out) : out;
}

// Links go both ways, so what a node passed gets the slopes of the nodes that it is linked with.
std::pair<at::Tensor, at::Tensor> TensorOps::mix_backward(const at::Tensor& slope) const {
  const at::Tensor sums =
      bag_sums(slope, upload_[packed_.linked_nodes], upload_[packed_.link_starts]);
  return {sums.view({slope.size(0), -1}), sums_of_groups(slope, Rows::kNodes)};
}

void TensorOps::pool_backward(const at::Tensor& slope, Rows rows, const at::Tensor& rectified,
                              const at::Tensor& sum) const {
  const at::Tensor each = factors_of(rows).mT().bmm(slope.view({-1, 2, sum.size(1)})).squeeze(1);
  if (rows == Rows::kStones) {
    sum.addcmul_(each.index_select(0, upload_[packed_.hands_of_stones]), copies().unsqueeze(1));
  } else {
    sum.add_(each.index_select(0, upload_[packed_.positions_of_nodes]));
  }
  relu_backward(rectified, sum);
}

}  // namespace boxilies::conv
