#include "agents/network/row_ops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace boxilies {
namespace {

int list_positive(const float* values, int width, std::int32_t* indices, float* positives) {
  int size = 0;
  for (int i = 0; i < width; ++i) {
    indices[size] = i;
    positives[size] = values[i];
    size += static_cast<int>(values[i] > 0);
  }
  return size;
}

void add_rows(const float* matrix, int width, const std::int32_t* rows, const float* scales,
              int size, float* out) {
  // A compiler keeps a block of fixed size in vector registers.
  for (int column = 0; column < width; column += kRowAlignment) {
    std::array<float, kRowAlignment> sums;
    std::copy_n(out + column, kRowAlignment, sums.begin());
    for (int i = 0; i < size; ++i) {
      const float* const row = matrix + std::ptrdiff_t{rows[i]} * width + column;
#pragma GCC unroll 16
      for (int lane = 0; lane < kRowAlignment; ++lane) sums[lane] += scales[i] * row[lane];
    }
    std::ranges::copy(sums, out + column);
  }
}

void exponentiate(float* logits, int size) {
  const float largest = *std::max_element(logits, logits + size);
  for (int i = 0; i < size; ++i) logits[i] = std::exp(logits[i] - largest);
}

}  // namespace

RowOps plain_row_ops() { return {list_positive, add_rows, exponentiate}; }

}  // namespace boxilies
