#include "train/learner/mlp/sparse_embedding.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty.h>

#include <numeric>

namespace boxilies::mlp {

void SparseEmbedding::clear() {
  features_.members.clear();
  features_.starts.resize(1);
}

void SparseEmbedding::add_position(std::span<const std::int32_t> features) {
  features_.members.insert(features_.members.end(), features.begin(), features.end());
  features_.starts.push_back(static_cast<std::int32_t>(features_.members.size()));
}

at::Tensor SparseEmbedding::forward(const at::Tensor& table) const {
  return sum_rows(table, features_);
}

at::Tensor SparseEmbedding::backward(const at::Tensor& gradient, std::int64_t feature_count) {
  // A counting sort. Filling from the back moves each list's end down to its start.
  std::vector<std::int32_t>& starts = positions_.starts;
  starts.assign(feature_count + 1, 0);
  for (const std::int32_t feature : features_.members) ++starts[feature];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  positions_.members.resize(features_.members.size());
  for (int position = static_cast<int>(gradient.size(0)) - 1; position >= 0; --position) {
    for (int i = features_.starts[position]; i < features_.starts[position + 1]; ++i) {
      positions_.members[--starts[features_.members[i]]] = position;
    }
  }
  return sum_rows(gradient, positions_);
}

at::Tensor SparseEmbedding::sum_rows(const at::Tensor& matrix, const Lists& lists) const {
  const int columns = static_cast<int>(matrix.size(1));
  const int width = padded(columns);
  const at::Tensor rows =
      width == columns ? matrix.contiguous() : at::constant_pad_nd(matrix, {0, width - columns});
  const at::Tensor sums = at::empty({std::ssize(lists.starts) - 1, width}, at::kFloat);
  const float* const in = rows.data_ptr<float>();
  float* out = sums.data_ptr<float>();
  for (std::size_t i = 0; i + 1 < lists.starts.size(); ++i, out += width) {
    ops_.sum_rows(in, width, lists.members.data() + lists.starts[i],
                  lists.starts[i + 1] - lists.starts[i], out);
  }
  return sums.narrow(1, 0, columns).contiguous();
}

}  // namespace boxilies::mlp
