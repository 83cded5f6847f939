#include "train/loss/mlp/gradient.h"

#include "agents/network/mlp/network.h"

namespace boxilies::mlp {

Gradient::Gradient(const Game& game, const NetworkShape& shape, float value_weight,
                   const Parameters& parameters, const DenseOps& dense)
    : loss_(game, value_weight),
      dense_(dense),
      embedding_(parameters, kEmbedding),
      inputs_(shape.layers + 1) {
  for (const std::string& name : linear_names(shape)) layers_.emplace_back(parameters, name, dense);
}

Losses Gradient::take(std::span<const Sample> samples, std::span<const int> symmetries, float share,
                      GradientSum sum) {
  const int rows = static_cast<int>(samples.size());
  features_.clear();
  starts_.assign(1, 0);
  for (int i = 0; i < rows; ++i) {
    std::array<std::int32_t, kMaxActiveFeatures> active;
    const int size = loss_.write_features(samples[i].state, symmetries[i], active.data());
    features_.insert(features_.end(), active.begin(), active.begin() + size);
    starts_.push_back(static_cast<std::int32_t>(features_.size()));
  }

  const DenseLayer& head = layers_.back();
  hidden_.resize(padded(rows * embedding_.width()));
  outputs_.resize(static_cast<std::size_t>(rows) * head.outputs());
  embedding_.forward(features_, starts_, hidden_.data());
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    inputs_[i].resize(hidden_.size());
    dense_.rectify(hidden_.data(), std::ssize(hidden_), inputs_[i].data());
    if (&layers_[i] != &head) {
      layers_[i].forward(inputs_[i].data(), rows, hidden_.data(), hidden_.data());
    }
  }
  head.forward(inputs_.back().data(), rows, nullptr, outputs_.data());

  // Each output is replaced by its slope.
  Losses losses;
  for (std::ptrdiff_t i = 0; i < rows; ++i) {
    float* const row = outputs_.data() + i * head.outputs();
    losses.add(loss_.differentiate(samples[i], symmetries[i], row, share, row), share);
  }
  head.backward(inputs_.back().data(), outputs_.data(), rows, sum, inputs_.back().data(), nullptr,
                hidden_.data());
  for (std::size_t i = layers_.size() - 1; i-- > 0;) {
    // The buffer of the layer above is free by now.
    layers_[i].backward(inputs_[i].data(), hidden_.data(), rows, sum, inputs_[i].data(),
                        hidden_.data(), inputs_[i + 1].data());
    hidden_.swap(inputs_[i + 1]);
  }
  embedding_.backward(features_, starts_, hidden_.data(), sum);
  return losses;
}

}  // namespace boxilies::mlp
