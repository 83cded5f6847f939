#include "train/loss/mlp/shared_layer.h"

#include <algorithm>

namespace boxilies::mlp {

void SharedLayer::forward(const float* input, int rows, bool adds, float* out) {
  if (views_ == 1) return dense_.forward(input, rows, adds ? out : nullptr, out);
  const std::ptrdiff_t columns = outputs();
  of_views_.resize(rows * images_.size());
  dense_.forward(input, rows * views_, nullptr, of_views_.data());
  if (!adds) std::fill_n(out, rows * columns, 0.0F);
  const float* __restrict own = of_views_.data();
  for (int row = 0; row < rows; ++row, out += columns) {
    for (int view = 0; view < views_; ++view, own += columns) {
      const std::int32_t* const images = &images_[view * columns];
      for (int i = 0; i < columns; ++i) out[i] += own[images[i]];
    }
  }
}

void SharedLayer::backward(const float* input, const float* slope, int rows, GradientSum sum,
                           const float* addend, float* out) {
  if (views_ == 1) return dense_.backward(input, slope, rows, sum, input, addend, out);
  const std::ptrdiff_t columns = outputs();
  float* __restrict own = of_views_.data();
  for (int row = 0; row < rows; ++row, slope += columns) {
    for (int view = 0; view < views_; ++view, own += columns) {
      const std::int32_t* const images = &images_[view * columns];
      for (int i = 0; i < columns; ++i) own[images[i]] = slope[i];
    }
  }
  dense_.backward(input, of_views_.data(), rows * views_, sum, input, addend, out);
}

}  // namespace boxilies::mlp
