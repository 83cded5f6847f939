#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/conv/features.h"
#include "train/learner/upload.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {

// A block's terms are rows: own and passed for each node, then the broadcast of each position, then
// zeros. Each u is the sum of so many of them.
inline constexpr int kMixedRows = kSides + 2;

// What the loss and the gradient need of a Batch's samples. The moves of all of them are in one
// list.
struct Targets {
  // The value's loss needs only linear functions of the captures to come, which take one kernel.
  // For each sample: the margin beyond a draw for a win and for no loss; the same for the opponent;
  // the error against the target, times the root of its weight; and that against the result.
  static constexpr int kFunctions = 6;

  void clear();
  // For the batch's last position.
  void add(const Batch& batch, const Sample& sample);

  std::vector<std::int32_t> positions;  // Of each move,
  std::vector<std::int32_t> nodes;
  std::vector<std::int32_t> stones;
  std::vector<float> shares;
  std::vector<std::int32_t> terms;  // Places among all policy outputs,
  std::vector<std::int32_t> moves_of_terms;
  std::vector<float> offsets;  // Of those functions,
  std::vector<float> slopes;
  std::vector<float> scores;  // and the score that each player should expect.
  // For each node: itself, and then the nodes that it is linked with, each as a list of its own.
  std::vector<std::int32_t> linked_nodes;
  std::vector<std::int32_t> link_starts;
  PolicyTarget policy;
};

// Some positions of a larger batch.
struct Segment {
  struct Sizes {
    std::int32_t positions = 0;
    std::int32_t nodes = 0;
    std::int32_t stones = 0;
    std::int32_t moves = 0;
    std::int32_t terms = 0;
    std::int32_t linked_nodes = 0;
  };

  Batch batch;
  Targets targets;
  Sizes before;  // Of the segments before it, once it is packed.
};

// Segments as one batch, in the lists of an Upload.
struct Packed {
  using Indices = Upload::List<std::int32_t>;
  using Floats = Upload::List<float>;

  Packed() = default;
  // `learns` adds what only the loss and the gradient need.
  Packed(std::span<Segment> segments, bool learns, Upload& upload, const ForEachTask& for_each);

  Segment::Sizes sizes;
  Upload::List<std::int16_t> features;  // Of the nodes, the stones, and the positions.
  Indices mixed_rows;                   // As list_mixed_rows() has them.
  Indices node_starts;                  // Of each position,
  Indices stone_starts;                 // and of each hand.
  // For each position and then each hand, what pool() multiplies its sum by to give the two halves.
  // Then the copies of each stone.
  Floats factors;

  Indices positions_of_nodes;
  Indices hands_of_stones;
  Indices linked_nodes;
  Indices link_starts;
  Indices move_positions;
  Indices move_nodes;
  Indices move_stones;
  Indices terms;
  Indices moves_of_terms;
  Floats shares;
  Floats offsets;
  Floats slopes;
  Floats scores;

 private:
  void fill(const Segment& segment, const Upload& upload) const;
  void fill_for_learning(const Segment& segment, const Upload& upload) const;
};

}  // namespace boxilies::conv
