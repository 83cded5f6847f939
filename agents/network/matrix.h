#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "agents/network/row_ops.h"
#include "agents/network/weights.h"

namespace boxilies {

// Rows that start on a cache line, padded with zeros.
class Matrix {
 public:
  Matrix(int rows, int columns)
      : width_(padded(columns)), lines_(static_cast<std::size_t>(rows) * width_ / kRowAlignment) {}

  int width() const { return width_; }
  const float* data() const { return reinterpret_cast<const float*>(lines_.data()); }
  float* row(int index) {
    return reinterpret_cast<float*>(lines_.data()) + std::ptrdiff_t{index} * width_;
  }

  // Takes `columns` columns of `array`, from `first` on, as the rows from `first_row` on.
  void fill(int first_row, const Array& array, int first, int columns) {
    const std::int64_t stride = array.shape.back();
    for (int i = 0; i < std::ssize(array.values) / stride; ++i) {
      std::copy_n(array.values.begin() + i * stride + first, columns, row(first_row + i));
    }
  }

 private:
  struct alignas(kRowAlignment * sizeof(float)) Line {
    std::array<float, kRowAlignment> values;
  };

  int width_;
  std::vector<Line> lines_;
};

}  // namespace boxilies
