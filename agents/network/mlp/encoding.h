#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "agents/evaluator.h"
#include "agents/ops/logit_ops.h"
#include "env/game/game.h"
#include "env/game/placement.h"
#include "env/game/symmetry.h"

namespace boxilies::mlp {

// Empty cells or patterns, sides that face an empty cell, both hands, and the ply and the margin.
constexpr int most_active_features(int cells, int slots) {
  return cells + 2 * cells + 2 * slots + 2;
}
inline constexpr int kMaxActiveFeatures = most_active_features(kMaxCells, kMaxHand);

// What a network's inputs and outputs stand for, in the game that it was made for.
//
// A position is a short list of features, each a row of the embedding. Only what can still matter
// is listed: a stone on the board appears just by its sides that face empty cells. A symmetric
// network also gets each stone's pattern, which is an n-tuple of those sides. Without shared
// weights, a pattern is met too seldom to pay.
//
// The first outputs are logits of the captures to come: the mover's captures minus the opponent's.
// The others are terms, and a move's logit is the sum of up to five of them: one for its stone on
// its cell, and one for each side on which it captures or shows arrows to an empty cell.
class Encoding {
 public:
  static constexpr int kUnknown = -1;
  using Terms = std::array<std::uint16_t, 1 + kSides>;

  explicit Encoding(const Game& game, bool symmetric = false);

  // The symmetries that share a network's weights. The identity is first.
  const std::vector<Symmetry>& views() const { return views_; }
  bool has_patterns() const { return has_patterns_; }

  // Stones that allowed turns make of one another are one kind. These are the canonical ones, with
  // their images in the views.
  const std::vector<Stone>& kinds() const { return kinds_; }
  int kind_of(Stone stone) const { return kind_of_[stone.bits()] - 1; }
  // Kinds share a stone term if they are in one group: with dealt stones, those of equal arrows.
  int group_of(int kind) const { return group_of_[kind]; }
  int most_arrows() const { return most_arrows_; }
  // Captures beyond this many, either way, count as this many.
  int most_captures_to_come() const { return most_captures_to_come_; }
  // Margins beyond this, either way, count as this.
  int widest_margin() const { return 2 * most_captures_to_come_ + 1; }

  // `owner` is 0 for the mover and 1 for the opponent. `cell` is never a hole, and `side` has a
  // neighbour.
  int feature_count() const { return feature_count_; }
  int empty_feature(int cell) const { return rank_[cell]; }
  // The neighbour of the empty `cell` on `side` shows it `arrows`.
  int facing_feature(int cell, int side, int owner, int arrows) const {
    return length_ + (link_[cell][side] * 2 + owner) * (most_arrows_ + 1) + arrows;
  }
  // Listed once for each such stone in the hand.
  int hand_feature(int owner, int kind) const { return first_hand_feature_ + kind * 2 + owner; }
  int ply_feature(int ply) const { return first_ply_feature_ + ply; }
  // Of margin_without_captures().
  int margin_feature(int margin) const { return ply_feature(length_) + widest_margin() + margin; }
  // A pattern has a digit in base 3 for each side with a neighbour. That is 0 unless the side faces
  // an empty cell and a stone in either hand has more arrows. Then it is 1 for few arrows, or 2.
  // The pattern is the sum of these terms, and is not listed if it is 0.
  int pattern_term(int cell, int side, int arrows) const {
    return place_value_[cell][side] * (2 * arrows < most_arrows_ ? 1 : 2);
  }
  int pattern_count(int cell) const { return place_value_[cell][kSides]; }
  int pattern_feature(int cell, int owner, int pattern) const {
    return first_pattern_feature_[cell] + (pattern - 1) * 2 + owner;
  }
  // The same digits at another cell, each on the side that `sides` gives for its own. It is 0 if a
  // side with a digit has no neighbour there.
  int pattern_at(const Encoding& other, int other_cell, const Symmetry& sides, int cell,
                 int pattern) const;

  int output_count() const { return output_count_; }
  int value_outputs() const { return 2 * most_captures_to_come_ + 1; }
  int value_output(int captures) const { return most_captures_to_come_ + captures; }
  int stone_output(int cell, int group) const {
    return value_outputs() + rank_[cell] * groups_ + group;
  }
  // From 1 arrow up.
  int exposed_output(int cell, int side, int arrows) const {
    return side_output_[cell][side][arrows];
  }
  int capture_output(int cell, int side) const { return side_output_[cell][side][kCapture]; }
  // Stands for a side without a term. Whoever reads terms keeps a zero at this index.
  int no_output() const { return output_count_; }

  // Below, `game` is the one being played: any that check_can_play() accepts.

  // Returns how many features it wrote, at most kMaxActiveFeatures.
  int write_features(const Game& game, const State& state, std::int32_t* __restrict out) const;

  // For each slot in the mover's hand, its stone's group.
  using SlotGroups = std::array<std::uint8_t, kMaxHand>;
  SlotGroups slot_groups(const Game& game, const State& state) const;

  Terms terms_of(const SlotGroups& groups, const Placement& placement) const {
    const int cell = placement.move.cell;
    Terms terms{static_cast<std::uint16_t>(stone_output(cell, groups[placement.move.slot]))};
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      // A side that captures faces a stone, so it exposes nothing.
      const int captures = (placement.captures >> side) & 1;
      terms[1 + side] =
          side_output_[cell][side][placement.exposed.arrows(side) + captures * kCapture];
    }
    return terms;
  }
  static float logit_of(const Terms& terms, const float* outputs) {
    return outputs[terms[0]] + (outputs[terms[1]] + outputs[terms[2]]) +
           (outputs[terms[3]] + outputs[terms[4]]);
  }

  // From a network's outputs for the position. They are read up to padded(value_outputs()).
  Value value_of(const Game& game, const State& state, const float* outputs,
                 const LogitOps& ops) const {
    return ops.expected_value(outputs, value_outputs(),
                              margin_without_captures(game, state) - 2 * most_captures_to_come_);
  }
  // The value, and the logits of the query's moves.
  void answer(const Game& game, const float* outputs, const LogitOps& ops, Query& query) const;

  // Where a symmetry of the game takes each feature, and each output with no_output().
  std::vector<std::int32_t> feature_images(const Symmetry& symmetry) const;
  std::vector<std::int32_t> output_images(const Symmetry& symmetry) const;

  // Calls visit(cell, side) for each side of a cell that has a neighbour.
  template <typename Visit>
  void for_each_link(const Visit& visit) const {
    for (const int cell : Members(open_cells_)) {
      for (int side = 0; side < kSides; ++side) {
        if (link_[cell][side] != kUnknown) visit(cell, side);
      }
    }
  }

 private:
  static constexpr int kCapture = kMaxArrows + 1;

  void list_kinds(const Game& game);
  void list_patterns();
  int write_patterns(const Game& game, const State& state, std::int32_t* __restrict out) const;

  std::vector<Symmetry> views_;
  bool has_patterns_;
  Bits open_cells_;
  int length_;
  int most_captures_to_come_;
  int most_arrows_ = 0;
  int groups_ = 0;
  int first_hand_feature_ = 0;
  int first_ply_feature_ = 0;
  int feature_count_ = 0;
  int output_count_ = 0;
  std::vector<Stone> kinds_;
  std::vector<std::uint8_t> kind_of_;  // By a stone's bits: its kind + 1, or 0.
  std::vector<std::uint8_t> group_of_;
  std::array<std::uint8_t, kMaxCells> rank_{};  // Among the cells that are not holes.
  std::array<std::array<std::int16_t, kSides>, kMaxCells> link_{};
  std::array<int, kMaxCells> first_pattern_feature_{};
  // Of each side's digit, or 0, and then what the next would have.
  std::array<std::array<std::uint8_t, kSides + 1>, kMaxCells> place_value_{};
  std::array<std::array<std::array<std::uint16_t, kCapture + 1>, kSides>, kMaxCells> side_output_{};
};

}  // namespace boxilies::mlp
