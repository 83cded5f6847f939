#pragma once

#include <cstdint>

#include "agents/ops/logit_ops.h"

// The arithmetic of the network. Every width is a multiple of kRowAlignment.
namespace boxilies {

inline constexpr int kMaxWidth = 2048;

struct Linear {
  const float* rows = nullptr;  // One for each input, then the bias.
  int inputs = 0;               // At most kMaxWidth.
  int width = 0;
};

struct RowOps {
  // out = the sum of the `size` listed rows of `matrix`, in that order.
  void (*sum_rows)(const float* matrix, int width, const std::int32_t* rows, int size, float* out);
  // In the first `columns` columns: out += bias + relu(input) @ weights. `input` may be `out`.
  // After ReLU most inputs are zero, so this too is a sum of a few rows.
  void (*add_product)(const Linear& linear, int columns, const float* input, float* out);
  // sum_rows() for `count` lists of `size` rows each, into as many rows of `out`.
  void (*sum_lists)(const float* matrix, int width, const std::int32_t* rows, int size, int count,
                    float* out);
  // out = the sum of relu(row) * weight over `size` adjacent rows. Null weights are all 1.
  void (*sum_rectified)(const float* rows, int width, const float* weights, int size, float* out);
  LogitOps logits;
};

// Portable loops.
RowOps plain_row_ops();

// The same, with the best vector instructions of this CPU.
RowOps simd_row_ops();
const char* simd_instruction_set();

}  // namespace boxilies
