#pragma once

#include <cstdint>
#include <optional>

// A layer in 16-bit integers, which is within about a ten-thousandth of one in floats. It pays in
// WebAssembly, whose vectors are narrow and have no fused multiply-add.
namespace boxilies {

// Of a row of inputs and of a column of weights, so that their dot product fits 32 bits.
inline constexpr float kMaxInt16Norm = 32000;

// A column's weights for two inputs lie side by side.
constexpr int pair_index(int width, int input, int column) {
  return (input / 2 * width + column) * 2 + input % 2;
}

struct Int16Linear {
  const std::int16_t* pairs = nullptr;  // By pair_index().
  const float* scales = nullptr;        // By column: what a weight of 1 stands for.
  const float* bias = nullptr;
  int inputs = 0;  // Both are multiples of kRowAlignment.
  int width = 0;
};

struct Int16Ops {
  // For adjacent rows: out += bias + relu(in) @ weights. With `overwrites`, `out` is set.
  void (*add_products)(const Int16Linear& linear, const float* in, float* out, int rows,
                       bool overwrites);
};

// Only where it pays.
std::optional<Int16Ops> simd_int16_ops();

}  // namespace boxilies
