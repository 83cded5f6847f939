#include "agents/network/linear.h"

#include <algorithm>
#include <cfloat>

namespace boxilies {
namespace {

std::vector<float> scales_of(const Array& weight) {
  const std::int64_t columns = weight.shape[1];
  std::vector<float> scales(columns, FLT_MIN);
  // For each of the 16-bit sums, and each column.
  std::vector<double> squares(2 * (weight.shape[0] / kChunk + 1) * columns);
  for (int input = 0; input < weight.shape[0]; ++input) {
    double* const sums = &squares[(input / kChunk * 2 + input % kQuad / 2) * columns];
    for (int column = 0; column < columns; ++column) {
      const float value = weight.values[input * columns + column];
      sums[column] += 1.0 * value * value;
      scales[column] = std::max(scales[column], std::abs(value) * (1.0F / INT8_MAX));
    }
  }
  for (std::size_t i = 0; i < squares.size(); ++i) {
    float& scale = scales[i % columns];
    scale = std::max(scale, static_cast<float>(std::sqrt(squares[i]) / kMaxWeightNorm));
  }
  return scales;
}

}  // namespace

void copy_rows(const Array& array, Matrix<float>& matrix, int first_row) {
  const std::int64_t columns = array.shape.back();
  for (int i = 0; i < std::ssize(array.values) / columns; ++i) {
    std::copy_n(&array.values[i * columns], columns, matrix.row(first_row + i));
  }
}

FloatLinear::FloatLinear(const Weights& weights, const std::string& name)
    : inputs_(padded(static_cast<int>(weights.arrays.at(name + ".weight").shape[0]))),
      rows_(inputs_ + 1, static_cast<int>(weights.arrays.at(name + ".bias").shape[0])) {
  copy_rows(weights.arrays.at(name + ".weight"), rows_, 0);
  copy_rows(weights.arrays.at(name + ".bias"), rows_, inputs_);
}

void FloatLinear::run(const RowOps& ops, const float* in, float* out, int rows,
                      bool overwrites) const {
  for (; rows > 0; --rows, in += inputs_, out += width()) {
    if (overwrites) std::fill_n(out, width(), 0.0F);
    ops.add_product({rows_.data(), inputs_, width()}, in, out);
  }
}

QuantisedLinear::QuantisedLinear(const Array& weight, const Array& bias)
    : inputs_(padded(static_cast<int>(weight.shape[0]))),
      quads_(inputs_, static_cast<int>(weight.shape[1])),
      scales_(scales_of(weight)),
      bias_(bias.values) {
  const int columns = static_cast<int>(weight.shape[1]);
  for (int input = 0; input < weight.shape[0]; ++input) {
    for (int column = 0; column < columns; ++column) {
      quads_.row(0)[quad_index(quads_.width(), input, column)] =
          nearest<std::int8_t>(weight.values[input * columns + column] / scales_[column]);
    }
  }
  scales_.resize(quads_.width());
  bias_.resize(quads_.width());
}

ShortLinear::ShortLinear(const Weights& weights, const std::string& name)
    : inputs_(padded(static_cast<int>(weights.arrays.at(name + ".weight").shape[0]))),
      bias_(weights.arrays.at(name + ".bias").values),
      pairs_(inputs_, static_cast<int>(bias_.size())),
      scales_(pairs_.width(), FLT_MIN) {
  const std::vector<float>& values = weights.arrays.at(name + ".weight").values;
  const int columns = static_cast<int>(bias_.size());
  const int inputs = static_cast<int>(values.size()) / columns;
  for (int column = 0; column < columns; ++column) {
    const auto weight = [&](int input) { return values[input * columns + column]; };
    float squares = FLT_MIN;
    for (int input = 0; input < inputs; ++input) squares += weight(input) * weight(input);
    scales_[column] = std::sqrt(squares) / kMaxInt16Norm;
    for (int input = 0; input < inputs; ++input) {
      pairs_.row(0)[pair_index(pairs_.width(), input, column)] =
          nearest<std::int16_t>(weight(input) / scales_[column]);
    }
  }
  bias_.resize(pairs_.width());
}

}  // namespace boxilies
