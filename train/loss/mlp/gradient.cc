#include "train/loss/mlp/gradient.h"

#include <algorithm>

#include "agents/network/mlp/network.h"

namespace boxilies::mlp {

Gradient::Gradient(const Game& game, const NetworkShape& shape, float value_weight,
                   const Parameters& parameters, const DenseOps& dense)
    : loss_(game, shape, value_weight),
      views_(loss_.encoding(), shape.width),
      squares_(shape.symmetric),
      dense_(dense),
      embedding_(parameters, kEmbedding),
      inputs_(shape.layers + 1) {
  for (const std::string& name : linear_names(shape)) {
    layers_.emplace_back(parameters, name, views_, dense);
  }
  if (dense.multiply == simd_dense_ops().multiply) {
    sparse_head_.emplace(parameters, views_, loss_.encoding().value_outputs());
  }
}

Losses Gradient::take(std::span<const Sample> samples, std::span<const int> symmetries, float share,
                      GradientSum sum) {
  const int rows = static_cast<int>(samples.size());
  embed(samples, symmetries);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    inputs_[i].resize(hidden_.size());
    dense_.rectify(hidden_.data(), std::ssize(hidden_), inputs_[i].data());
    if (i + 1 < layers_.size()) layers_[i].forward(inputs_[i].data(), rows, true, hidden_.data());
  }
  const std::vector<float>& last = inputs_.back();
  if (squares_) {
    squared_.resize(last.size());
    simd_row_ops().pool_squares(last.data(), static_cast<int>(last.size()), 1, squared_.data());
  }
  const Losses losses =
      through_head(squares_ ? squared_.data() : last.data(), samples, symmetries, share, sum);
  if (squares_) dense_.square_back(last.data(), std::ssize(last), hidden_.data());
  for (std::size_t i = layers_.size() - 1; i-- > 0;) {
    // The buffer of the layer above is free by now.
    layers_[i].backward(inputs_[i].data(), hidden_.data(), rows, sum, hidden_.data(),
                        inputs_[i + 1].data());
    hidden_.swap(inputs_[i + 1]);
  }
  embedding_.backward(features_, starts_, hidden_.data(), sum);
  return losses;
}

void Gradient::embed(std::span<const Sample> samples, std::span<const int> symmetries) {
  features_.clear();
  starts_.assign(1, 0);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    std::array<std::int32_t, kMaxActiveFeatures> active;
    const int size = loss_.write_features(samples[i].state, symmetries[i], active.data());
    features_.resize(features_.size() + static_cast<std::size_t>(size) * views_.count);
    for (std::ptrdiff_t view = 0; view < views_.count; ++view) {
      const std::int32_t* const images = &views_.features[view * loss_.encoding().feature_count()];
      std::transform(active.begin(), active.begin() + size, &features_[starts_.back()],
                     [&](std::int32_t feature) { return images[feature]; });
      starts_.push_back(starts_.back() + size);
    }
  }
  hidden_.resize(padded(static_cast<int>(samples.size()) * views_.count * views_.width));
  embedding_.forward(features_, starts_, hidden_.data());
}

Losses Gradient::through_head(const float* input, std::span<const Sample> samples,
                              std::span<const int> symmetries, float share, GradientSum sum) {
  const int rows = static_cast<int>(samples.size());
  SharedLayer& head = layers_.back();
  outputs_.resize(static_cast<std::size_t>(sparse_head_ ? 1 : rows) * head.outputs());
  slopes_.assign(outputs_.size(), 0);
  Losses losses;
  if (sparse_head_) {
    sparse_head_->start();
    for (std::ptrdiff_t i = 0; i < rows; ++i) {
      const std::ptrdiff_t first = i * views_.count * views_.width;
      const std::span<const std::int32_t> listed = loss_.start(samples[i], symmetries[i]);
      sparse_head_->forward(input + first, listed, outputs_.data());
      losses.add(loss_.differentiate(outputs_.data(), share, slopes_.data()), share);
      sparse_head_->backward(input + first, listed, slopes_.data(), &hidden_[first]);
    }
    sparse_head_->finish(sum);
    return losses;
  }
  head.forward(input, rows, false, outputs_.data());
  for (std::ptrdiff_t i = 0; i < rows; ++i) {
    const std::ptrdiff_t first = i * head.outputs();
    loss_.start(samples[i], symmetries[i]);
    losses.add(loss_.differentiate(&outputs_[first], share, &slopes_[first]), share);
  }
  head.backward(input, slopes_.data(), rows, sum, nullptr, hidden_.data());
  return losses;
}

}  // namespace boxilies::mlp
