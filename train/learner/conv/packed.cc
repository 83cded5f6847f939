#include "train/learner/conv/packed.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace boxilies::conv {
namespace {

void copy_shifted(std::span<const std::int32_t> indices, std::int32_t shift, std::int32_t* out) {
  for (const std::int32_t index : indices) *out++ = index + shift;
}

// Writes the number of its group for each row.
void list_groups(std::span<const std::int32_t> starts, std::int32_t first, std::int32_t* out) {
  for (std::size_t group = 0; group + 1 < starts.size(); ++group) {
    std::fill(out + starts[group], out + starts[group + 1], first++);
  }
}

void list_factors(const Groups& groups, float* out) {
  for (int group = 0; group < groups.count; ++group) {
    *out++ = 1 / groups.size_of(group);
    *out++ = kSumScale;
  }
}

// For a batch whose terms start at these rows.
void list_mixed_rows(const Batch& batch, int nodes, int broadcasts, int zeros, std::int32_t* out) {
  for (int position = 0; position < batch.size(); ++position) {
    for (int node = batch.node_starts[position]; node < batch.node_starts[position + 1]; ++node) {
      *out++ = nodes + 2 * node;
      *out++ = broadcasts + position;
      for (const int linked : batch.links[node]) {
        *out++ = zeros + ((nodes + 2 * linked + 1 - zeros) & -static_cast<int>(linked >= 0));
      }
    }
  }
}

}  // namespace

void Targets::clear() {
  for (auto* const list :
       {&positions, &nodes, &stones, &terms, &moves_of_terms, &linked_nodes, &link_starts}) {
    list->clear();
  }
  for (auto* const list : {&shares, &offsets, &slopes, &scores}) list->clear();
}

void Targets::add(const Batch& batch, const Sample& sample) {
  const int index = batch.size() - 1;
  const Batch::Position& position = batch.positions.back();
  const std::int32_t first = batch.node_starts[index];
  for (std::int32_t node = first; node < batch.nodes(); ++node) {
    const auto start = static_cast<std::int32_t>(linked_nodes.size());
    link_starts.insert(link_starts.end(), {start, start + 1});
    linked_nodes.push_back(node);
    std::ranges::remove_copy(batch.links[node], std::back_inserter(linked_nodes), Batch::kNoNode);
  }
  policy.read(*position.game, sample);
  shares.insert(shares.end(), policy.shares.begin(), policy.shares.end());
  for (const Placement& move : policy.moves) {
    const std::int32_t node = first + position.node_of_cell[move.move.cell];
    for (int side = 0; side < kSides; ++side) {
      const Neighbour other = neighbour_of(position, move.move.cell, side);
      const int term = side_term(position, move, side);
      if (other.weights[term] == 0) continue;
      terms.push_back(node * kPolicyOutputs + kOwnTerms + term);
      terms.push_back((first + static_cast<int>(other.node)) * kPolicyOutputs + kNeighbourTerms +
                      term);
    }
    moves_of_terms.resize(terms.size(), static_cast<std::int32_t>(positions.size()));
    positions.push_back(index);
    nodes.push_back(node);
    stones.push_back(batch.stone_starts[std::ptrdiff_t{2} * index] +
                     position.stone_of_slot[move.move.slot]);
  }
  const auto lead = static_cast<float>(position.lead);
  const float draw_width = position.lead % 2 == 0 ? 1 : 0;
  const float root = std::sqrt(margin_weight(count(position.empty)));
  offsets.insert(offsets.end(), {lead - draw_width, lead + draw_width, -lead - draw_width,
                                 -lead + draw_width, root * (lead - sample.target.margin) / 2,
                                 lead - static_cast<float>(sample.final_margin)});
  slopes.insert(slopes.end(), {2, 2, -2, -2, root, 2});
  scores.insert(scores.end(), {(1 + sample.target.outcome) / 2, (1 - sample.target.outcome) / 2});
}

Packed::Packed(std::span<Segment> segments, bool learns, Upload& upload,
               const ForEachTask& for_each) {
  for (auto& [batch, targets, before] : segments) {
    before = sizes;
    sizes.positions += batch.size();
    sizes.nodes += batch.nodes();
    sizes.stones += batch.stones();
    sizes.moves += static_cast<std::int32_t>(targets.shares.size());
    sizes.terms += static_cast<std::int32_t>(targets.terms.size());
    sizes.linked_nodes += static_cast<std::int32_t>(targets.linked_nodes.size());
  }
  const std::int64_t positions = sizes.positions;
  const std::int64_t nodes = sizes.nodes;
  const std::int64_t stones = sizes.stones;
  features = upload.reserve<std::int16_t>(nodes * kNodeFeatures + stones * kStoneFeatures +
                                          positions * kPositionFeatures);
  mixed_rows = upload.reserve<std::int32_t>(nodes * kMixedRows);
  node_starts = upload.reserve<std::int32_t>(positions);
  stone_starts = upload.reserve<std::int32_t>(2 * positions);
  factors = upload.reserve<float>(6 * positions + stones);
  if (learns) {
    positions_of_nodes = upload.reserve<std::int32_t>(nodes);
    hands_of_stones = upload.reserve<std::int32_t>(stones);
    linked_nodes = upload.reserve<std::int32_t>(sizes.linked_nodes);
    link_starts = upload.reserve<std::int32_t>(2 * nodes);
    for (Indices* const list : {&move_positions, &move_nodes, &move_stones}) {
      *list = upload.reserve<std::int32_t>(sizes.moves);
    }
    terms = upload.reserve<std::int32_t>(sizes.terms);
    moves_of_terms = upload.reserve<std::int32_t>(sizes.terms);
    shares = upload.reserve<float>(sizes.moves);
    offsets = upload.reserve<float>(positions * Targets::kFunctions);
    slopes = upload.reserve<float>(positions * Targets::kFunctions);
    scores = upload.reserve<float>(2 * positions);
  }
  upload.open();
  std::vector<const Segment*> filled;
  for (const Segment& segment : segments) {
    if (segment.batch.size() > 0) filled.push_back(&segment);
  }
  for_each(static_cast<int>(filled.size()), [&](int index, int /*thread*/) {
    fill(*filled[index], upload);
    if (learns) fill_for_learning(*filled[index], upload);
  });
}

void Packed::fill(const Segment& segment, const Upload& upload) const {
  const Batch& batch = segment.batch;
  const std::ptrdiff_t position = segment.before.positions;
  const std::ptrdiff_t node = segment.before.nodes;
  const std::ptrdiff_t stone = segment.before.stones;
  std::int16_t* const of_nodes = upload.data(features);
  std::int16_t* const of_stones = of_nodes + std::ptrdiff_t{sizes.nodes} * kNodeFeatures;
  std::int16_t* const of_positions = of_stones + std::ptrdiff_t{sizes.stones} * kStoneFeatures;
  const auto narrow = simd_dense_ops().narrow;
  narrow(batch.node_features, of_nodes + node * kNodeFeatures);
  narrow(batch.stone_features, of_stones + stone * kStoneFeatures);
  narrow(batch.position_features, of_positions + position * kPositionFeatures);

  const int broadcasts = 2 * sizes.nodes;
  list_mixed_rows(batch, 2 * segment.before.nodes, broadcasts + segment.before.positions,
                  broadcasts + sizes.positions, upload.data(mixed_rows) + node * kMixedRows);
  copy_shifted(std::span(batch.node_starts).first(batch.size()), segment.before.nodes,
               upload.data(node_starts) + position);
  copy_shifted(std::span(batch.stone_starts).first(std::size_t{2} * batch.size()),
               segment.before.stones, upload.data(stone_starts) + 2 * position);

  const std::ptrdiff_t all = sizes.positions;
  list_factors(batch.node_groups(), upload.data(factors) + 2 * position);
  list_factors(batch.hand_groups(), upload.data(factors) + 2 * all + 4 * position);
  std::ranges::copy(batch.copies, upload.data(factors) + 6 * all + stone);
}

void Packed::fill_for_learning(const Segment& segment, const Upload& upload) const {
  const auto& [batch, targets, before] = segment;
  list_groups(batch.node_starts, before.positions, upload.data(positions_of_nodes) + before.nodes);
  list_groups(batch.stone_starts, 2 * before.positions,
              upload.data(hands_of_stones) + before.stones);
  copy_shifted(targets.linked_nodes, before.nodes, upload.data(linked_nodes) + before.linked_nodes);
  copy_shifted(targets.link_starts, before.linked_nodes,
               upload.data(link_starts) + std::ptrdiff_t{2} * before.nodes);

  copy_shifted(targets.positions, before.positions, upload.data(move_positions) + before.moves);
  copy_shifted(targets.nodes, before.nodes, upload.data(move_nodes) + before.moves);
  copy_shifted(targets.stones, before.stones, upload.data(move_stones) + before.moves);
  copy_shifted(targets.terms, before.nodes * kPolicyOutputs, upload.data(terms) + before.terms);
  copy_shifted(targets.moves_of_terms, before.moves, upload.data(moves_of_terms) + before.terms);
  std::ranges::copy(targets.shares, upload.data(shares) + before.moves);
  const std::ptrdiff_t position = before.positions;
  std::ranges::copy(targets.offsets, upload.data(offsets) + position * Targets::kFunctions);
  std::ranges::copy(targets.slopes, upload.data(slopes) + position * Targets::kFunctions);
  std::ranges::copy(targets.scores, upload.data(scores) + 2 * position);
}

}  // namespace boxilies::conv
