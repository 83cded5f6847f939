#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <vector>

#include "agents/network/row_ops.h"
#include "agents/network/weights.h"

namespace boxilies {

// Aligned rows, padded with zeros.
template <typename Number>
class Matrix {
 public:
  Matrix(int rows, int columns)
      : width_(padded(columns)), lines_(static_cast<std::size_t>(rows) * width_ / kInLine + 1) {}

  int width() const { return width_; }
  const Number* data() const { return reinterpret_cast<const Number*>(lines_.data()); }
  Number* row(int index) {
    return reinterpret_cast<Number*>(lines_.data()) + std::ptrdiff_t{index} * width_;
  }

  // Takes `columns` columns of `array`, from `first` on, as the rows from `first_row` on. `one` is
  // the number that stands for 1.
  void fill(int first_row, const Array& array, int first, int columns, float one) {
    const std::int64_t stride = array.shape.back();
    for (int i = 0; i < std::ssize(array.values) / stride; ++i) {
      const float* const from = &array.values[i * stride + first];
      std::transform(from, from + columns, row(first_row + i),
                     [one](float value) { return nearest(value * one); });
    }
  }

 private:
  static constexpr int kLineBytes = 64;
  static constexpr int kInLine = kLineBytes / sizeof(Number);
  struct alignas(kLineBytes) Line {
    std::array<Number, kInLine> values;
  };

  static Number nearest(float value) {
    if constexpr (std::is_same_v<Number, Fixed>) {
      value = std::clamp<float>(value + std::copysign(0.5F, value), -INT16_MAX, INT16_MAX);
    }
    return static_cast<Number>(value);
  }

  int width_;
  std::vector<Line> lines_;
};

}  // namespace boxilies
