#include "train/loss/layers.h"

#include <algorithm>
#include <numeric>

namespace boxilies {

DenseLayer::DenseLayer(const Parameters& parameters, const std::string& name, const DenseOps& ops)
    : weight_(parameters.at(name + ".weight")),
      bias_(parameters.at(name + ".bias")),
      multiply_(ops.multiply) {}

void DenseLayer::forward(const float* input, int rows, const float* addend, float* out) const {
  multiply_({input, weight_.rows, 1, weight_.values, rows, weight_.rows, outputs(), out,
             bias_.values, nullptr, addend});
}

void DenseLayer::backward(const float* input, const float* slope, int rows, GradientSum sum,
                          const float* mask, const float* addend, float* out) const {
  const int inputs = weight_.rows;
  multiply_({input, 1, inputs, slope, inputs, rows, outputs(), sum.of(weight_), nullptr, nullptr,
             sum.addend_of(weight_)});
  constexpr float kOne = 1;
  simd_dense_ops().multiply({&kOne, 0, 0, slope, 1, rows, outputs(), sum.of(bias_), nullptr,
                             nullptr, sum.addend_of(bias_)});
  multiply_({slope, outputs(), 1, weight_.transposed, rows, outputs(), inputs, out, nullptr, mask,
             addend});
}

void EmbeddingLayer::forward(std::span<const std::int32_t> features,
                             std::span<const std::int32_t> starts, float* out) const {
  ops_.sum_lists({table_.values, width(), features.data(), starts, out});
}

void EmbeddingLayer::backward(std::span<const std::int32_t> features,
                              std::span<const std::int32_t> starts, const float* slope,
                              GradientSum sum) {
  // A counting sort. Filling from the back moves each list's end down to its start.
  list_starts_.assign(table_.rows + 1, 0);
  for (const std::int32_t feature : features) ++list_starts_[feature];
  std::partial_sum(list_starts_.begin(), list_starts_.end(), list_starts_.begin());
  lists_.resize(features.size());
  for (int list = static_cast<int>(starts.size()) - 2; list >= 0; --list) {
    for (int i = starts[list], end = starts[list + 1]; i < end; ++i) {
      lists_[--list_starts_[features[i]]] = list;
    }
  }
  ops_.sum_lists({slope, width(), lists_.data(), list_starts_, sum.of(table_), sum.adds});
}

}  // namespace boxilies
