#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "agents/ops/logit_ops.h"

// The arithmetic of the network. Every width is a multiple of kRowAlignment.
namespace boxilies {

inline constexpr int kMaxWidth = 2048;

struct Linear {
  const float* rows = nullptr;  // One for each input, then the bias.
  int inputs = 0;               // At most kMaxWidth.
  int width = 0;
};

// Adjacent rows in groups. Pooling gives each group two rows: the mean of relu(row), and the sum
// of that times kSumScale.
inline constexpr float kSumScale = 0.125F;
struct Groups {
  // What the mean divides by. A group may be empty.
  float size_of(int group) const {
    if (weights == nullptr) return static_cast<float>(starts[group + 1] - starts[group]);
    return std::max(1.0F,
                    std::accumulate(weights + starts[group], weights + starts[group + 1], 0.0F));
  }

  const std::int32_t* starts = nullptr;  // For each group, and the end.
  int count = 0;
  const float* weights = nullptr;  // Of each row. Null if all are 1.
};

// What the rows of a graph's nodes are summed from.
inline constexpr int kMostLinks = 4;
struct Messages {
  const float* terms;  // Two rows for each node: its own, and what it passes. Row -1 is zeros.
  const std::int32_t* links;  // kMostLinks nodes for each, or -1.
  const float* broadcasts;    // A row for each group.
};

struct RowOps {
  // out = the sum of the `size` listed rows of `matrix`, in that order.
  void (*sum_rows)(const float* matrix, int width, const std::int32_t* rows, int size, float* out);
  // out += bias + relu(input) @ weights. `input` may be `out`.
  // After ReLU most inputs are zero, so this too is a sum of a few rows.
  void (*add_product)(const Linear& linear, const float* input, float* out);
  // sum_rows() for `count` lists of `size` rows each, into as many rows of `out`.
  void (*sum_lists)(const float* matrix, int width, const std::int32_t* rows, int size, int count,
                    float* out);
  void (*pool)(const float* rows, int width, const Groups& groups, float* pooled);
  // For each node of the groups, which have no weights: its row of `out` = relu(its own term + its
  // group's broadcast + what its linked nodes pass). Then pool() of those.
  void (*pass_messages)(const Messages& messages, int width, const Groups& groups, float* out,
                        float* pooled);
  // out = the sum of the squares of relu(row), over `count` adjacent rows of any width. With one
  // row, `out` may be that.
  void (*pool_squares)(const float* rows, int width, int count, float* out);
  LogitOps logits;
};

// Portable loops.
RowOps plain_row_ops();

// The same, with the best vector instructions of this CPU.
RowOps simd_row_ops();
const char* simd_instruction_set();

}  // namespace boxilies
