#pragma once

#include <cstdint>

// The arithmetic of the network. After ReLU most inputs of a layer are zero, so a layer is a sum of
// the few rows of its matrix that are left, just as the embedding is.
namespace boxilies {

// Every width is a multiple of this many numbers.
inline constexpr int kRowAlignment = 16;
inline constexpr int kMaxWidth = 2048;
constexpr int padded(int width) {
  return (width + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
}

// A fixed-point number. Sums saturate, and a product is rounded and divided by 2^15.
using Fixed = std::int16_t;

template <typename Number>
struct Linear {
  const Number* rows = nullptr;  // One for each input, then the bias.
  int inputs = 0;                // At most kMaxWidth.
  int width = 0;
  // Fixed weights must be below 1, so they are stored divided by this, and inputs multiplied by it.
  Number gain = 1;
};

template <typename Number>
struct RowOpsOf {
  // out = the sum of the `size` listed rows of `matrix`, in that order.
  void (*sum_rows)(const Number* matrix, int width, const std::int32_t* rows, int size,
                   Number* out);
  // out += bias + relu(input) @ weights. `input` may be `out`.
  void (*add_product)(const Linear<Number>& linear, const Number* input, Number* out);
};

struct RowOps {
  RowOpsOf<float> floats;
  RowOpsOf<Fixed> fixed;  // Gives the same bits on every instruction set.
  // Replaces each of `size` logits by exp(logit - the largest). May write up to padded(size).
  void (*exponentiate)(float* logits, int size);
};

// Portable loops.
RowOps plain_row_ops();

// The same, with the best vector instructions of this CPU.
RowOps simd_row_ops();
const char* simd_instruction_set();

}  // namespace boxilies
