#include "agents/network/conv/mixing.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "agents/network/conv/network.h"

namespace boxilies::conv {

void list_mixed_rows(const Batch& batch, std::vector<std::int32_t>& rows) {
  rows.resize(static_cast<std::size_t>(batch.nodes()) * kMixedRows);
  list_mixed_rows(batch, {0, 2 * batch.nodes(), mixed_terms(batch) - 1}, rows.data());
}

void list_mixed_rows(const Batch& batch, TermRows first, std::int32_t* out) {
  const int zeros = first.zeros;
  for (int position = 0; position < batch.size(); ++position) {
    for (int node = batch.node_starts[position]; node < batch.node_starts[position + 1]; ++node) {
      *out++ = first.nodes + 2 * node;
      *out++ = first.broadcasts + position;
      const auto& [linked, size] = batch.links[node];
      for (int i = 0; i < kSides; ++i) {
        *out++ = zeros + ((first.nodes + 2 * linked[i] + 1 - zeros) & -static_cast<int>(i < size));
      }
    }
  }
}

float pooled_size(std::span<const std::int32_t> starts, const float* weights, int group) {
  if (weights == nullptr) return static_cast<float>(starts[group + 1] - starts[group]);
  // The opponent's hand may be empty.
  return std::max(1.0F,
                  std::accumulate(weights + starts[group], weights + starts[group + 1], 0.0F));
}

void pool(const RowOps& ops, const float* rows, int width, std::span<const std::int32_t> starts,
          const float* weights, float* out) {
  for (int group = 0; group + 1 < std::ssize(starts); ++group, out += std::ptrdiff_t{2} * width) {
    const std::ptrdiff_t first = starts[group];
    ops.sum_rectified(rows + first * width, width, weights == nullptr ? nullptr : weights + first,
                      starts[group + 1] - starts[group], out);
    const float share = 1 / pooled_size(starts, weights, group);
    for (int column = 0; column < width; column += kRowAlignment) {
      std::array<float, kRowAlignment> sums;
      std::copy_n(out + column, kRowAlignment, sums.begin());
      for (int i = 0; i < kRowAlignment; ++i) out[column + i] = share * sums[i];
      for (int i = 0; i < kRowAlignment; ++i) out[width + column + i] = kSumScale * sums[i];
    }
  }
}

}  // namespace boxilies::conv
