#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "agents/ops/logit_ops.h"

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

 private:
  static constexpr int kLineBytes = 64;
  static constexpr int kInLine = kLineBytes / sizeof(Number);
  struct alignas(kLineBytes) Line {
    std::array<Number, kInLine> values;
  };

  int width_;
  std::vector<Line> lines_;
};

}  // namespace boxilies
