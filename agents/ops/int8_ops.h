#pragma once

#include <cstdint>
#include <optional>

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
};

// Rows of inputs, in tiles. Each quad has those of a tile's rows side by side.
inline constexpr int kRowsInTile = 4;
constexpr int input_index(int inputs, int row, int input) {
  return row / kRowsInTile * kRowsInTile * inputs +
         (input / kQuad * kRowsInTile + row % kRowsInTile) * kQuad + input % kQuad;
}

// Both lists have room for whole tiles.
struct Int8Rows {
  std::uint8_t* inputs = nullptr;  // By input_index().
  float* scales = nullptr;         // By row: what an input of 1 stands for.
  int size = 0;
};

struct Int8Ops {
  // out = scale * the sum of the `size` listed rows of `matrix`, which must fit 16 bits.
  void (*sum_rows)(const std::int16_t* matrix, int width, const std::int32_t* rows, int size,
                   float scale, float* out);
  // Sets `rows` to relu(in), with no chunk's norm above kMaxInputNorm.
  void (*quantise)(const float* in, int width, const Int8Rows& rows);
  // In adjacent rows: out += bias + rows @ weights. With `overwrites`, `out` is set.
  void (*add_products)(const Int8Linear& linear, const Int8Rows& rows, float* out, bool overwrites);
};

// In vector instructions, if this CPU has those that multiply bytes.
std::optional<Int8Ops> simd_int8_ops();

}  // namespace boxilies
