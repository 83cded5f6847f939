#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "agents/ops/int8_ops.h"

namespace boxilies {
namespace plain_int8 {

inline void sum_short_rows(const std::int16_t* matrix, int width, const std::int32_t* rows,
                           int size, float scale, float* out) {
  for (int column = 0; column < width; ++column) {
    int sum = 0;
    for (int i = 0; i < size; ++i) sum += matrix[rows[i] * width + column];
    out[column] = scale * static_cast<float>(sum);
  }
}

inline void quantise(int width, std::span<Int8Row> rows) {
  for (Int8Row& row : rows) {
    const auto relu = [&](int i) { return std::max(0.0F, row.hidden[i]); };
    float squared_norm = FLT_MIN;
    for (int first = 0; first < width; first += kChunk) {
      float squares = 0;
      for (int i = first; i < std::min(width, first + kChunk); ++i) squares += relu(i) * relu(i);
      squared_norm = std::max(squares, squared_norm);
    }
    row.scale = std::sqrt(squared_norm) / kMaxInputNorm;
    for (int i = 0; i < width; ++i) {
      row.inputs[i] = static_cast<std::uint8_t>(std::lrint(relu(i) / row.scale));
    }
  }
}

inline void add_int8_products(const Int8Linear& linear, int columns,
                              std::span<const Int8Row> rows) {
  for (const Int8Row& row : rows) {
    for (int column = 0; column < columns; ++column) {
      int sum = 0;
      for (int i = 0; i < linear.inputs; ++i) {
        sum += row.inputs[i] * linear.quads[quad_index(linear.width, i, column)];
      }
      row.out[column] +=
          linear.bias[column] + static_cast<float>(sum) * linear.scales[column] * row.scale;
    }
  }
}

}  // namespace plain_int8

// The reference for the vector instructions.
inline Int8Ops plain_int8_ops() {
  return {plain_int8::sum_short_rows, plain_int8::quantise, plain_int8::add_int8_products};
}

}  // namespace boxilies
