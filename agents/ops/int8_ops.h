#pragma once

#include <cstdint>
#include <optional>
#include <span>

// The arithmetic of the network in 8-bit integers. Every width is a multiple of kRowAlignment.
namespace boxilies {

// Without VNNI, products of bytes are summed in 16 bits, which takes two instructions for a
// register of them. Such a sum is over two of each four inputs, within a chunk of inputs. It is a
// dot product, so it can't overflow while the norms of its two vectors are bounded. Rounding adds
// at most 6 to each, and (200 + 6) * (152 + 6) < 2^15.
inline constexpr int kChunk = 256;
inline constexpr float kMaxInputNorm = 200;
inline constexpr float kMaxWeightNorm = 152;
inline constexpr int kQuad = 4;

// A column's weights for four inputs lie side by side.
constexpr int quad_index(int width, int input, int column) {
  return (input / kQuad * width + column) * kQuad + input % kQuad;
}

struct Int8Linear {
  const std::int8_t* quads = nullptr;  // By quad_index().
  const float* scales = nullptr;       // By column: what a weight of 1 stands for.
  const float* bias = nullptr;
  int inputs = 0;
  int width = 0;
  bool overwrites = false;  // Then `out` is set, and not added to.
};

// One position on its way through a Int8Linear.
struct Int8Row {
  const float* hidden = nullptr;
  float* out = nullptr;
  std::uint8_t* inputs = nullptr;
  float scale = 0;  // What an input of 1 stands for.
};

struct Int8Ops {
  // out = scale * the sum of the `size` listed rows of `matrix`, which must fit 16 bits.
  void (*sum_rows)(const std::int16_t* matrix, int width, const std::int32_t* rows, int size,
                   float scale, float* out);
  // Sets each row's inputs and scale to relu(hidden), with no chunk's norm above kMaxInputNorm.
  void (*quantise)(int width, std::span<Int8Row> rows);
  // For each row, in the first `columns` columns: out += bias + inputs @ weights.
  void (*add_products)(const Int8Linear& linear, int columns, std::span<const Int8Row> rows);
};

// In vector instructions, if this CPU has those that multiply bytes.
std::optional<Int8Ops> simd_int8_ops();

}  // namespace boxilies
