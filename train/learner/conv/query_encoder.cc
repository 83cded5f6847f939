#include "train/learner/conv/query_encoder.h"

#include <algorithm>

#include "train/batch_evaluator.h"

namespace boxilies::conv {
namespace {

void copy_position(const Batch& from, std::ptrdiff_t index, Batch& to) {
  const auto copy = [](const auto& list, std::ptrdiff_t first, std::ptrdiff_t end, int each,
                       auto& out) {
    out.insert(out.end(), list.begin() + first * each, list.begin() + end * each);
  };
  const int node = from.node_starts[index];
  const int nodes_end = from.node_starts[index + 1];
  const int stone = from.stone_starts[2 * index];
  const int stones_end = from.stone_starts[2 * index + 2];
  const int node_shift = to.nodes() - node;
  const int stone_shift = to.stones() - stone;

  to.positions.push_back(from.positions[index]);
  copy(from.position_features, index, index + 1, kPositionFeatures, to.position_features);
  copy(from.node_features, node, nodes_end, kNodeFeatures, to.node_features);
  for (Batch::Links links : std::span(from.links).subspan(node, nodes_end - node)) {
    for (std::int32_t& linked : links) linked += linked == Batch::kNoNode ? 0 : node_shift;
    to.links.push_back(links);
  }
  to.node_starts.push_back(nodes_end + node_shift);
  copy(from.stone_features, stone, stones_end, kStoneFeatures, to.stone_features);
  copy(from.copies, stone, stones_end, 1, to.copies);
  to.stone_starts.push_back(from.stone_starts[2 * index + 1] + stone_shift);
  to.stone_starts.push_back(stones_end + stone_shift);
}

}  // namespace

void QueryEncoder::encode(const Game& game, std::span<const Query> queries, Batch& with_moves,
                          Batch& values) {
  std::swap(last_, values);
  std::swap(last_keys_, keys_);
  keys_.clear();
  values.clear();
  with_moves.clear();
  for (const Query& query : queries) {
    const Game& own = query.game != nullptr ? *query.game : game;
    const std::uint64_t key = exact_key(own, *query.state);
    if (query.moves.empty()) {
      keys_.push_back(key);
      hands_.add_to(values, own, *query.state);
    } else if (const auto known = std::ranges::find(last_keys_, key); known != last_keys_.end()) {
      copy_position(last_, known - last_keys_.begin(), with_moves);
      with_moves.positions.back().game = &own;
    } else {
      hands_.add_to(with_moves, own, *query.state);
    }
  }
}

}  // namespace boxilies::conv
