#pragma once

#include <cstdint>

// The arithmetic of the network. After ReLU most inputs of a layer are zero, so a layer is a sum of
// the few rows of its matrix that are left, just as the embedding is.
namespace boxilies {

// Every width is a multiple of this many floats: the widest vector.
inline constexpr int kRowAlignment = 16;
constexpr int padded(int width) {
  return (width + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
}

struct RowOps {
  // Lists the positive values and their indices, and returns how many there are. Both lists need
  // room for width + kRowAlignment entries.
  int (*list_positive)(const float* values, int width, std::int32_t* indices, float* positives);
  // out += the sum over i of scales[i] * matrix[rows[i]], in that order.
  void (*add_rows)(const float* matrix, int width, const std::int32_t* rows, const float* scales,
                   int size, float* out);
  // Replaces each of `size` logits by exp(logit - the largest). May write up to padded(size).
  void (*exponentiate)(float* logits, int size);
};

// Portable loops.
RowOps plain_row_ops();

// The same, with the best vector instructions of this CPU.
RowOps simd_row_ops();
const char* simd_instruction_set();

}  // namespace boxilies
