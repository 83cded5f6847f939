#include "agents/ops/int8_ops.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace boxilies {
namespace {

void sum_short_rows(const std::int16_t* matrix, int width, const std::int32_t* rows, int size,
                    float unit, float* out) {
  for (int column = 0; column < width; ++column) {
    int sum = 0;
    for (int i = 0; i < size; ++i) sum += matrix[rows[i] * width + column];
    out[column] = unit * static_cast<float>(sum);
  }
}

void round_inputs(int width, std::span<ByteRow> rows) {
  for (ByteRow& row : rows) {
    const auto relu = [&](int i) { return std::max(0.0F, row.hidden[i]); };
    float longest = FLT_MIN;
    for (int first = 0; first < width; first += kStretch) {
      float squares = 0;
      for (int i = first; i < std::min(width, first + kStretch); ++i) squares += relu(i) * relu(i);
      longest = std::max(squares, longest);
    }
    row.unit = std::sqrt(longest) / kLongestInputs;
    for (int i = 0; i < width; ++i) {
      row.inputs[i] = static_cast<std::uint8_t>(std::lrint(relu(i) / row.unit));
    }
  }
}

void add_byte_products(const ByteLinear& linear, int columns, std::span<const ByteRow> rows) {
  for (const ByteRow& row : rows) {
    for (int column = 0; column < columns; ++column) {
      int sum = 0;
      for (int i = 0; i < linear.inputs; ++i) {
        sum += row.inputs[i] * linear.quads[quad_index(linear.width, i, column)];
      }
      row.out[column] +=
          linear.bias[column] + static_cast<float>(sum) * linear.units[column] * row.unit;
    }
  }
}

}  // namespace

ByteOps plain_byte_ops() { return {sum_short_rows, round_inputs, add_byte_products}; }

}  // namespace boxilies
