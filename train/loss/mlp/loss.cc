#include "train/loss/mlp/loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace boxilies::mlp {

Loss::Loss(const Game& game, const NetworkShape& shape, float value_weight)
    : game_(game),
      value_weight_(value_weight),
      encoding_(game, shape.symmetric),
      ops_(simd_logit_ops()),
      is_listed_(encoding_.no_output() + 1),
      outputs_(padded(encoding_.no_output() + 1)),
      gradient_(encoding_.no_output() + std::tuple_size_v<Encoding::Terms>),
      moves_(game.action_count()),
      terms_(game.action_count()),
      logits_(padded(std::max(game.action_count(), encoding_.value_outputs()))),
      probabilities_(logits_.size()),
      targets_(game.action_count()) {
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

std::span<const std::int32_t> Loss::start(const Sample& sample, int symmetry) {
  sample_ = &sample;
  const Encoding::SlotGroups groups = encoding_.slot_groups(game_, sample.state);
  move_count_ = write_distinct_placements(game_, sample.state, moves_.data());
  std::uint8_t* __restrict const is_listed = is_listed_.data();
  std::fill_n(is_listed, encoding_.value_outputs(), 1);
  for (int i = 0; i < move_count_; ++i) {
    const Encoding::Terms terms = terms_[i] = encoding_.terms_of(groups, moves_[i]);
#pragma GCC unroll 5
    for (const int term : terms) is_listed[term] = 1;
  }
  listed_.resize(encoding_.output_count());
  int size = 0;
  for (int output = 0; output < std::ssize(listed_); ++output) {
    listed_[size] = output;
    size += std::exchange(is_listed[output], 0);
  }
  listed_.resize(size);
  listed_images_.resize(size);
  std::ranges::transform(listed_, listed_images_.begin(),
                         [&](int output) { return output_images_[symmetry][output]; });
  return listed_images_;
}

Losses Loss::differentiate(const float* outputs, float scale, float* gradient) {
  for (std::size_t i = 0; i < listed_.size(); ++i) {
    outputs_[listed_[i]] = outputs[listed_images_[i]];
  }
  std::ranges::fill(gradient_, 0.0F);
  Losses losses = differentiate_value();
  losses.policy = differentiate_policy();
  for (std::size_t i = 0; i < listed_.size(); ++i) {
    gradient[listed_images_[i]] = scale * gradient_[listed_[i]];
  }
  return losses;
}

Losses Loss::differentiate_value() {
  const Sample& sample = *sample_;
  const int size = encoding_.value_outputs();
  const int captures = (sample.final_margin - margin_without_captures(game_, sample.state)) / 2;
  const int target = encoding_.value_output(
      std::clamp(captures, -encoding_.most_captures_to_come(), encoding_.most_captures_to_come()));
  std::copy_n(outputs_.begin(), size, logits_.begin());
  ops_.softmax(logits_.data(), size, 1, probabilities_.data());
  probabilities_[target] -= 1;
  for (int i = 0; i < size; ++i) gradient_[i] = value_weight_ * probabilities_[i];
  const float expected = encoding_.value_of(game_, sample.state, outputs_.data(), ops_).margin;
  return {.value = -logits_[target],
          .margin_error = std::abs(expected - static_cast<float>(sample.final_margin))};
}

double Loss::differentiate_policy() {
  const Sample& sample = *sample_;
  const int size = move_count_;
  for (int i = 0; i < size; ++i) logits_[i] = Encoding::logit_of(terms_[i], outputs_.data());
  ops_.softmax(logits_.data(), size, 1, probabilities_.data());

  const float share =
      1 / static_cast<float>(std::accumulate(sample.weights.begin(), sample.weights.end(), 0));
  for (std::size_t i = 0; i < sample.actions.size(); ++i) {
    targets_[sample.actions[i]] = share * static_cast<float>(sample.weights[i]);
  }
  const int none = encoding_.no_output();
  float loss = 0;
  for (int i = 0; i < size; ++i) {
    const float target = targets_[game_.action_of(moves_[i].move)];
    const float excess = probabilities_[i] - target;
    loss -= target * logits_[i];
#pragma GCC unroll 5
    for (int k = 0; k < std::ssize(terms_[i]); ++k) {
      // Half of all terms are absent. In one place, each addition would wait for the last.
      gradient_[terms_[i][k] + (terms_[i][k] == none ? k : 0)] += excess;
    }
  }
  for (const int action : sample.actions) targets_[action] = 0;
  return loss;
}

}  // namespace boxilies::mlp
