#include "agents/ops/row_ops.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace boxilies {
namespace {

// A compiler keeps a block of fixed size in vector registers.
using Block = std::array<float, kRowAlignment>;

void sum_rows(const float* matrix, int width, const std::int32_t* rows, int size, float* out) {
  for (int column = 0; column < width; column += kRowAlignment) {
    Block sums{};
    for (int i = 0; i < size; ++i) {
      const float* const row = matrix + std::ptrdiff_t{rows[i]} * width + column;
#pragma GCC unroll 16
      for (int lane = 0; lane < kRowAlignment; ++lane) sums[lane] += row[lane];
    }
    std::ranges::copy(sums, out + column);
  }
}

void add_product(const Linear& linear, const float* input, float* out) {
  std::array<int, kMaxWidth> starts;
  std::array<float, kMaxWidth> scales;
  int size = 0;
  for (int i = 0; i < linear.inputs; ++i) {
    starts[size] = i * linear.width;
    scales[size] = input[i];
    size += static_cast<int>(input[i] > 0);
  }
  const float* const bias = linear.rows + std::ptrdiff_t{linear.inputs} * linear.width;
  for (int column = 0; column < linear.width; column += kRowAlignment) {
    Block sums;
    for (int lane = 0; lane < kRowAlignment; ++lane) {
      sums[lane] = out[column + lane] + bias[column + lane];
    }
    for (int i = 0; i < size; ++i) {
      const float* const row = linear.rows + starts[i] + column;
#pragma GCC unroll 16
      for (int lane = 0; lane < kRowAlignment; ++lane) sums[lane] += scales[i] * row[lane];
    }
    std::ranges::copy(sums, out + column);
  }
}

void sum_lists(const float* matrix, int width, const std::int32_t* rows, int size, int count,
               float* out) {
  for (; count > 0; --count, rows += size, out += width) sum_rows(matrix, width, rows, size, out);
}

void pool_groups(const float* rows, int width, const Groups& groups, float* pooled) {
  for (int group = 0; group < groups.count; ++group, pooled += std::ptrdiff_t{2} * width) {
    const float share = 1 / groups.size_of(group);
    for (int column = 0; column < width; column += kRowAlignment) {
      Block sums{};
      for (std::ptrdiff_t i = groups.starts[group]; i < groups.starts[group + 1]; ++i) {
        const float* const row = rows + i * width + column;
        const float weight = groups.weights == nullptr ? 1 : groups.weights[i];
#pragma GCC unroll 16
        for (int lane = 0; lane < kRowAlignment; ++lane) {
          sums[lane] += weight * std::max(row[lane], 0.0F);
        }
      }
      for (int lane = 0; lane < kRowAlignment; ++lane) {
        pooled[column + lane] = share * sums[lane];
        pooled[width + column + lane] = kSumScale * sums[lane];
      }
    }
  }
}

void pass_messages(const Messages& messages, int width, const Groups& groups, float* out,
                   float* pooled) {
  for (std::ptrdiff_t group = 0; group < groups.count; ++group) {
    for (std::ptrdiff_t node = groups.starts[group]; node < groups.starts[group + 1]; ++node) {
      for (int column = 0; column < width; column += kRowAlignment) {
        Block sums;
        std::copy_n(messages.terms + 2 * node * width + column, kRowAlignment, sums.begin());
        const auto add = [&](const float* row) {
#pragma GCC unroll 16
          for (int lane = 0; lane < kRowAlignment; ++lane) sums[lane] += row[column + lane];
        };
        add(messages.broadcasts + group * width);
        for (int i = 0; i < kMostLinks; ++i) {
          add(messages.terms +
              (std::ptrdiff_t{2} * messages.links[node * kMostLinks + i] + 1) * width);
        }
        std::ranges::transform(sums, out + node * width + column,
                               [](float sum) { return std::max(sum, 0.0F); });
      }
    }
  }
  pool_groups(out, width, groups, pooled);
}

void pool_squares(const float* rows, int width, int count, float* out) {
  for (int column = 0; column < width; ++column) {
    float sum = 0;
    for (std::ptrdiff_t row = 0; row < count; ++row) {
      const float value = std::max(rows[row * width + column], 0.0F);
      sum += value * value;
    }
    out[column] = sum;
  }
}

}  // namespace

RowOps plain_row_ops() {
  return {sum_rows,      add_product,  sum_lists,        pool_groups,
          pass_messages, pool_squares, plain_logit_ops()};
}

}  // namespace boxilies
