#include "train/loss/mlp/sparse_head.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "agents/network/mlp/network.h"

namespace boxilies::mlp {

SparseHead::SparseHead(const Parameters& parameters, const Views& views, int value_outputs)
    : weight_(parameters.at(std::string(kHead) + ".weight")),
      bias_(parameters.at(std::string(kHead) + ".bias")),
      views_(views),
      value_outputs_(value_outputs),
      all_views_(views.count),
      pooled_(views.width),
      pooled_slope_(views.width),
      transposed_gradient_(1, weight_.rows * weight_.columns),
      gradient_(static_cast<std::size_t>(weight_.rows) * weight_.columns) {
  std::iota(all_views_.begin(), all_views_.end(), 0);
}

void SparseHead::start() {
  biases_.assign(weight_.columns, 0);
  for (std::size_t i = 0; i < views_.outputs.size(); ++i) {
    biases_[i % biases_.size()] += bias_.values[views_.outputs[i]];
  }
  bias_gradient_.assign(biases_.size(), 0);
  std::fill_n(transposed_gradient_.row(0), gradient_.size(), 0.0F);
}

void SparseHead::finish(GradientSum sum) {
  ops_.transpose(transposed_gradient_.row(0), weight_.columns, weight_.rows,
                 sum.adds ? gradient_.data() : sum.of(weight_));
  if (sum.adds) {
    ops_.sum_into_first(std::array{sum.of(weight_), gradient_.data()}, std::ssize(gradient_));
  } else {
    std::fill_n(sum.of(bias_), biases_.size(), 0.0F);
  }
  // In the same order of sums, whether it adds or not.
  std::ranges::fill(biases_, 0.0F);
  for (std::size_t i = 0; i < views_.outputs.size(); ++i) {
    biases_[views_.outputs[i]] += bias_gradient_[i % biases_.size()];
  }
  ops_.sum_into_first(std::array{sum.of(bias_), biases_.data()}, std::ssize(biases_));
}

ListedColumns SparseHead::columns(int views, std::span<const std::int32_t> listed) const {
  return {weight_.transposed, weight_.rows, weight_.columns, views, views_.outputs.data(), listed};
}

void SparseHead::forward(const float* input, std::span<const std::int32_t> listed, float* out) {
  // The value's outputs are their own images, so for them the views can be summed first.
  ops_.sum_lists(
      {input, views_.width, all_views_.data(), std::array{0, views_.count}, pooled_.data()});
  ops_.multiply_listed(columns(1, listed.first(value_outputs_)), pooled_.data(), out);
  ops_.multiply_listed(columns(views_.count, listed.subspan(value_outputs_)), input, out);
  for (const std::int32_t output : listed) out[output] += biases_[output];
}

void SparseHead::backward(const float* input, std::span<const std::int32_t> listed,
                          const float* slope, float* out) {
  float* const gradient = transposed_gradient_.row(0);
  ops_.listed_back(columns(1, listed.first(value_outputs_)), pooled_.data(), slope, nullptr,
                   gradient, pooled_slope_.data());
  ops_.listed_back(columns(views_.count, listed.subspan(value_outputs_)), input, slope,
                   pooled_slope_.data(), gradient, out);
  for (const std::int32_t output : listed) bias_gradient_[output] += slope[output];
}

}  // namespace boxilies::mlp
