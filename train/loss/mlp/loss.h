#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/mlp/encoding.h"
#include "train/learner.h"

namespace boxilies::mlp {

// What a network should output for a sample, seen through one of the game's symmetries.
//
// The loss is the cross-entropy of the policy plus `value_weight` times that of the captures to
// come. Its gradient is written out, prediction minus target, because a position has few legal
// moves: tensor operators would spend most of their time on masked ones.
class Loss {
 public:
  Loss(const Game& game, const NetworkShape& shape, float value_weight);

  const Encoding& encoding() const { return encoding_; }
  int symmetries() const { return static_cast<int>(feature_images_.size()); }

  // As Encoding::write_features(), for the image of the position.
  int write_features(const State& state, int symmetry, std::int32_t* out) const;

  // Takes up a sample, which must outlive its use. Returns which of the network's outputs for those
  // features its loss depends on.
  std::span<const std::int32_t> start(const Sample& sample, int symmetry);
  // Reads those of `outputs`, and writes the gradient for each, times `scale`.
  Losses differentiate(const float* outputs, float scale, float* gradient);

  // Where the symmetry takes each output, and no_output().
  const std::vector<std::int32_t>& output_images(int symmetry) const {
    return output_images_[symmetry];
  }

 private:
  double differentiate_policy();
  Losses differentiate_value();

  Game game_;
  float value_weight_;
  Encoding encoding_;
  LogitOps ops_;
  std::vector<std::vector<std::int32_t>> feature_images_;
  std::vector<std::vector<std::int32_t>> output_images_;

  // Of the sample at hand, as it was played.
  const Sample* sample_ = nullptr;
  int move_count_ = 0;
  std::vector<std::uint8_t> is_listed_;  // By output. All 0 between samples.
  std::vector<std::int32_t> listed_;
  std::vector<std::int32_t> listed_images_;
  std::vector<float> outputs_;
  std::vector<float> gradient_;
  std::vector<Placement> moves_;
  std::vector<Encoding::Terms> terms_;
  std::vector<float> logits_;
  std::vector<float> probabilities_;
  std::vector<float> targets_;  // By action. All 0 between samples.
};

}  // namespace boxilies::mlp
