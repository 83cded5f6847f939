#include "train/learner/conv/query_encoder.h"

#include <algorithm>
#include <array>
#include <optional>

#include "agents/network/conv/hand.h"
#include "train/batch_evaluator.h"

namespace boxilies::conv {
namespace {

// The leaves of one search come together, and most of their hands are alike.
class RecentHands {
 public:
  void add_to(Batch& batch, const Game& game, const State& state) {
    batch.add(game, state, table_of(game, state, 0), table_of(game, state, 1));
  }

 private:
  static constexpr std::size_t kKept = 4;
  struct Key {
    const Game* game = nullptr;
    Bits hand = 0;
    std::uint32_t deal = 0;
  };
  struct OfSeat {
    std::array<Key, kKept> keys;
    std::array<std::optional<HandTable>, kKept> tables;
    std::size_t next = 0;
  };

  const HandTable& table_of(const Game& game, const State& state, int player) {
    auto& [keys, tables, next] = seats_[state.seat() ^ player];
    const Bits hand = player == 0 ? state.my_hand : state.their_hand;
    for (std::size_t i = 0; i < kKept; ++i) {
      const std::optional<HandTable>& table = tables[i];
      if (keys[i].hand == hand && keys[i].game == &game && keys[i].deal == state.deal && table) {
        return *table;
      }
    }
    next = (next + 1) % kKept;
    keys[next] = {&game, hand, state.deal};
    return tables[next].emplace(game, state, player);
  }

  std::array<OfSeat, 2> seats_;
};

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
    for (std::int32_t& linked : links.nodes) linked += node_shift;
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
  RecentHands hands;
  for (const Query& query : queries) {
    const Game& own = query.game != nullptr ? *query.game : game;
    const std::uint64_t key = exact_key(own, *query.state);
    if (query.moves.empty()) {
      keys_.push_back(key);
      hands.add_to(values, own, *query.state);
    } else if (const auto known = std::ranges::find(last_keys_, key); known != last_keys_.end()) {
      copy_position(last_, known - last_keys_.begin(), with_moves);
      with_moves.positions.back().game = &own;
    } else {
      hands.add_to(with_moves, own, *query.state);
    }
  }
}

}  // namespace boxilies::conv
