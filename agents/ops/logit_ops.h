#pragma once

#include <cstdint>

#include "agents/evaluator.h"

// Arithmetic on short lists of logits, for the tree, the value head and the loss. The vector forms
// read and write their lists up to padded(size).
namespace boxilies {

// The most floats in a vector register.
inline constexpr int kRowAlignment = 16;
constexpr int padded(int size) {
  return (size + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
}

// No logit counts as further below the largest than this, so probabilities can be divided by.
inline constexpr float kLeastLogit = -30;

struct LogitOps {
  // probabilities = softmax(scale * logits), and `logits` become their logarithms. All are finite,
  // whatever the input.
  void (*softmax)(float* logits, int size, float scale, float* probabilities);
  // The index of the first of the largest.
  int (*largest)(const float* logits, int size);
  // Adds a standard Gumbel variate to each.
  void (*add_gumbel_noise)(float* logits, int size, std::uint32_t seed);
  // The mean over final margins, where logit i is that of lowest_margin + 2 * i.
  Value (*expected_value)(const float* logits, int size, int lowest_margin);
};

// Portable loops.
LogitOps plain_logit_ops();
// The same, with the best vector instructions of this CPU.
LogitOps simd_logit_ops();

}  // namespace boxilies
