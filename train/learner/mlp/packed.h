#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/mlp/views.h"
#include "train/learner/upload.h"
#include "train/loss/mlp/loss.h"
#include "train/replay/policy_target.h"

namespace boxilies::mlp {

inline constexpr std::int64_t kTermsOfMove = std::tuple_size_v<Encoding::Terms>;

// Some positions of a larger batch, or some samples.
struct Part {
  void clear();
  void add(const Encoding& encoding, const Game& game, const State& state);
  void add(const Loss& loss, const Game& game, const Sample& sample, int symmetry);

  std::vector<std::int32_t> features;
  std::vector<std::int32_t> starts;  // Of each position's.
  // Of each sample: the captures to come, and its number of moves.
  std::vector<std::int32_t> captures;
  std::vector<std::int32_t> move_counts;
  std::vector<std::int32_t> terms;  // Of each move: its outputs, and its share of the policy.
  std::vector<float> shares;
  PolicyTarget policy;

  // In the batch, once it is packed.
  std::int64_t first_position = 0;
  std::int32_t first_feature = 0;
};

// Parts as one batch, in the lists of an Upload. Each sample has as many moves as any: those that
// fill it up have a share of -1.
struct Packed {
  Packed() = default;
  Packed(std::span<Part> parts, const Views& views, Upload& upload, const ForEachTask& for_each);

  Upload::List<std::int32_t> features;
  Upload::List<std::int32_t> starts;
  Upload::List<std::int32_t> captures;
  Upload::List<std::int32_t> terms;
  Upload::List<float> shares;
  // Those of the Views. They are too few to be worth a copy of their own.
  Upload::List<std::int32_t> feature_images;
  Upload::List<std::int32_t> unit_images;
  Upload::List<std::int32_t> output_images;
};

}  // namespace boxilies::mlp
