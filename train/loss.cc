#include "train/loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace boxilies {

Loss::Loss(const Game& game)
    : game_(game),
      encoding_(game),
      ops_(simd_row_ops()),
      outputs_(encoding_.no_output() + 1),
      gradient_(outputs_.size()),
      terms_(game.action_count()),
      weights_(padded(std::max(game.action_count(), encoding_.flip_outputs()))) {
  for (const Symmetry& symmetry : symmetries_of(game)) {
    feature_images_.push_back(encoding_.feature_images(symmetry));
    output_images_.push_back(encoding_.output_images(symmetry));
  }
}

int Loss::write_features(const State& state, int symmetry, std::int32_t* out) const {
  const int size = encoding_.write_features(game_, state, out);
  for (int i = 0; i < size; ++i) out[i] = feature_images_[symmetry][out[i]];
  return size;
}

Losses Loss::differentiate(const Sample& sample, int symmetry, const float* outputs, float scale,
                           float* gradient) {
  const std::int32_t* const images = output_images_[symmetry].data();
  const int size = encoding_.output_count();
  for (int i = 0; i < size; ++i) outputs_[i] = outputs[images[i]];
  std::ranges::fill(gradient_, 0.0F);
  Losses losses = differentiate_flips(sample);
  losses.policy = differentiate_policy(sample);
  for (int i = 0; i < size; ++i) gradient[images[i]] = scale * gradient_[i];
  return losses;
}

float Loss::normalise(int size) {
  const std::span<float> weights = std::span(weights_).first(size);
  const float largest = std::ranges::max(weights);
  ops_.exponentiate(weights.data(), size);
  const float total = std::reduce(weights.begin(), weights.end());
  const float share = 1 / total;
  for (float& weight : weights) weight *= share;
  return largest + std::log(total);
}

Losses Loss::differentiate_flips(const Sample& sample) {
  const int size = encoding_.flip_outputs();
  const int flips = (sample.final_margin - margin_without_captures(game_, sample.state)) / 2;
  const int target =
      encoding_.flip_output(std::clamp(flips, -encoding_.most_flips(), encoding_.most_flips()));
  std::copy_n(outputs_.begin(), size, weights_.begin());
  const float log_total = normalise(size);
  std::copy_n(weights_.begin(), size, gradient_.begin());
  gradient_[target] -= 1;
  const float expected = encoding_.value_of(game_, sample.state, weights_.data()).margin;
  return {.value = log_total - outputs_[target],
          .margin_error = std::abs(expected - static_cast<float>(sample.final_margin))};
}

double Loss::differentiate_policy(const Sample& sample) {
  const Encoding::SlotGroups groups = encoding_.slot_groups(game_, sample.state);
  moves_.clear();
  append_distinct_placements(game_, sample.state, moves_);
  const int size = static_cast<int>(moves_.size());
  for (int i = 0; i < size; ++i) {
    terms_[i] = encoding_.terms_of(groups, moves_[i]);
    weights_[i] = Encoding::logit_of(terms_[i], outputs_.data());
  }
  float loss = normalise(size);
  for (int i = 0; i < size; ++i) {
    for (const int term : terms_[i]) gradient_[term] += weights_[i];
  }

  const auto total =
      static_cast<float>(std::accumulate(sample.weights.begin(), sample.weights.end(), 0));
  for (std::size_t i = 0; i < sample.actions.size(); ++i) {
    const float target = static_cast<float>(sample.weights[i]) / total;
    const Encoding::Terms terms = encoding_.terms_of(
        groups, placement_of(game_, sample.state, game_.move_of(sample.actions[i])));
    loss -= target * Encoding::logit_of(terms, outputs_.data());
    for (const int term : terms) gradient_[term] -= target;
  }
  return loss;
}

}  // namespace boxilies
