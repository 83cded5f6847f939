#pragma once

#include <cstdint>
#include <optional>
#include <span>

// The arithmetic of the network in 8-bit integers. Every width is a multiple of kRowAlignment.
namespace boxilies {

// Without VNNI, products of bytes are summed in 16 bits, which takes two instructions for a
// register of them. Such a sum is over two of each four inputs, within a stretch of inputs. It is a
// dot product, so it can't overflow while the lengths of its two vectors are bounded. Rounding adds
// at most 6 to each, and (200 + 6) * (152 + 6) < 2^15.
inline constexpr int kStretch = 256;
inline constexpr float kLongestInputs = 200;
inline constexpr float kLongestWeights = 152;
inline constexpr int kQuad = 4;

// A column's weights for four inputs lie side by side.
constexpr int quad_index(int width, int input, int column) {
  return (input / kQuad * width + column) * kQuad + input % kQuad;
}

struct ByteLinear {
  const std::int8_t* quads = nullptr;  // By quad_index().
  const float* units = nullptr;        // By column: what a weight of 1 stands for.
  const float* bias = nullptr;
  int inputs = 0;
  int width = 0;
};

// One position on its way through a ByteLinear.
struct ByteRow {
  const float* hidden = nullptr;
  float* out = nullptr;
  std::uint8_t* inputs = nullptr;
  float unit = 0;  // What an input of 1 stands for.
};

struct ByteOps {
  // out = unit * the sum of the `size` listed rows of `matrix`, which must fit 16 bits.
  void (*sum_rows)(const std::int16_t* matrix, int width, const std::int32_t* rows, int size,
                   float unit, float* out);
  // Sets each row's inputs and unit to relu(hidden), with no stretch longer than kLongestInputs.
  void (*round_inputs)(int width, std::span<ByteRow> rows);
  // For each row, in the first `columns` columns: out += bias + inputs @ weights.
  void (*add_products)(const ByteLinear& linear, int columns, std::span<const ByteRow> rows);
};

// Portable loops.
ByteOps plain_byte_ops();
// The same in vector instructions, if this CPU has those that multiply bytes.
std::optional<ByteOps> simd_byte_ops();

}  // namespace boxilies
