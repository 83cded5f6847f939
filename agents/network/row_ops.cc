#include "agents/network/row_ops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace boxilies {
namespace {

float plus(float a, float b) { return a + b; }
float times(float a, float b) { return a * b; }
float amplified(float input, float /*gain*/) { return input; }

Fixed plus(Fixed a, Fixed b) { return static_cast<Fixed>(std::clamp(a + b, INT16_MIN, INT16_MAX)); }
Fixed times(Fixed a, Fixed b) { return static_cast<Fixed>((a * b + (1 << 14)) >> 15); }
Fixed amplified(Fixed input, Fixed gain) {
  return static_cast<Fixed>(std::min<int>(input, INT16_MAX / gain) * gain);
}

// A compiler keeps a block of fixed size in vector registers.
template <typename Number>
using Block = std::array<Number, kRowAlignment>;

template <typename Number>
void sum_rows(const Number* matrix, int width, const std::int32_t* rows, int size, Number* out) {
  for (int column = 0; column < width; column += kRowAlignment) {
    Block<Number> sums{};
    for (int i = 0; i < size; ++i) {
      const Number* const row = matrix + std::ptrdiff_t{rows[i]} * width + column;
#pragma GCC unroll 16
      for (int lane = 0; lane < kRowAlignment; ++lane) sums[lane] = plus(sums[lane], row[lane]);
    }
    std::ranges::copy(sums, out + column);
  }
}

template <typename Number>
void add_product(const Linear<Number>& linear, const Number* input, Number* out) {
  std::array<int, kMaxWidth> starts;
  std::array<Number, kMaxWidth> scales;
  int size = 0;
  for (int i = 0; i < linear.inputs; ++i) {
    starts[size] = i * linear.width;
    scales[size] = amplified(input[i], linear.gain);
    size += static_cast<int>(input[i] > 0);
  }
  const Number* const bias = linear.rows + std::ptrdiff_t{linear.inputs} * linear.width;
  for (int column = 0; column < linear.width; column += kRowAlignment) {
    Block<Number> sums;
    for (int lane = 0; lane < kRowAlignment; ++lane) {
      sums[lane] = plus(out[column + lane], bias[column + lane]);
    }
    for (int i = 0; i < size; ++i) {
      const Number* const row = linear.rows + starts[i] + column;
#pragma GCC unroll 16
      for (int lane = 0; lane < kRowAlignment; ++lane) {
        sums[lane] = plus(sums[lane], times(scales[i], row[lane]));
      }
    }
    std::ranges::copy(sums, out + column);
  }
}

void exponentiate(float* logits, int size) {
  const float largest = *std::max_element(logits, logits + size);
  for (int i = 0; i < size; ++i) logits[i] = std::exp(logits[i] - largest);
}

}  // namespace

RowOps plain_row_ops() {
  return {
      {sum_rows<float>, add_product<float>}, {sum_rows<Fixed>, add_product<Fixed>}, exponentiate};
}

}  // namespace boxilies
