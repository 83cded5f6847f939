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

inline void quantise(const float* in, int width, const Int8Rows& rows) {
  for (int row = 0; row < rows.size; ++row, in += width) {
    const auto relu = [&](int i) { return std::max(0.0F, in[i]); };
    float squared_norm = FLT_MIN;
    for (int first = 0; first < width; first += kChunk) {
      float squares = 0;
      for (int i = first; i < std::min(width, first + kChunk); ++i) squares += relu(i) * relu(i);
      squared_norm = std::max(squares, squared_norm);
    }
    rows.scales[row] = std::sqrt(squared_norm) / kMaxInputNorm;
    for (int i = 0; i < width; ++i) {
      rows.inputs[input_index(width, row, i)] =
          static_cast<std::uint8_t>(std::lrint(relu(i) / rows.scales[row]));
    }
  }
}

inline void add_int8_products(const Int8Linear& linear, const Int8Rows& rows, float* out,
                              bool overwrites) {
  for (int row = 0; row < rows.size; ++row, out += linear.width) {
    for (int column = 0; column < linear.width; ++column) {
      int sum = 0;
      for (int i = 0; i < linear.inputs; ++i) {
        sum += rows.inputs[input_index(linear.inputs, row, i)] *
               linear.quads[quad_index(linear.width, i, column)];
      }
      out[column] = (overwrites ? 0 : out[column]) + linear.bias[column] +
                    static_cast<float>(sum) * linear.scales[column] * rows.scales[row];
    }
  }
}

}  // namespace plain_int8

// The reference for the vector instructions.
inline Int8Ops plain_int8_ops() {
  return {plain_int8::sum_short_rows, plain_int8::quantise, plain_int8::add_int8_products};
}

}  // namespace boxilies
