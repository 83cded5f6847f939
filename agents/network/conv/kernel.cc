#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "agents/network/conv/hand.h"
#include "agents/network/conv/layers.h"

namespace boxilies::conv {
namespace {

// So many nodes go through a layer together: enough to share its weights, and few enough to stay in
// the CPU's caches.
constexpr int kNodesPerPage = 96;
constexpr int kMostNodes = kNodesPerPage + kMaxCells;
constexpr int kMostStones = kNodesPerPage + 2 * kMaxHand;
constexpr int kMostPositions = 32;
// The pages' nodes have this many numbers in a layer, so a wide network keeps fewer.
constexpr int kKeptNumbers = 12 * 64 * kNodesPerPage;
// The more searches share a batch, the later each comes back. A player's thread keeps the fewest,
// which its share of `memory` allows for.
constexpr int kQueriesPerKeptPage = 4;
constexpr int kFewestPages = 3;
constexpr int kMostPages = 16;

// Some positions, and what the policy needs of their way through the trunk.
struct Page {
  struct Answer {
    std::uint64_t game;
    State state;
    Value value;
  };

  explicit Page(int width)
      : e(kMostStones, kStoneWidth), h(kMostNodes, width), u(kMostNodes, width) {}

  bool is_full() const {
    return batch.nodes() >= kNodesPerPage || batch.stones() >= kNodesPerPage ||
           batch.size() == kMostPositions;
  }

  Batch batch;
  std::vector<Answer> answers;  // Of the positions that have been through it.
  // As network.h names them. `h` lacks the last block's term, and `u` is that block's.
  Matrix<float> e;
  Matrix<float> h;
  Matrix<float> u;
};

// A search asks for a position's value first, and for its moves only when it comes back. So the
// latest pages are kept, and the trunk seldom runs twice for one position.
class Kernel final : public Evaluator {
 public:
  Kernel(std::shared_ptr<const Layers> layers, Game game)
      : net_(std::move(layers)),
        game_(std::move(game)),
        width_(net_->width),
        terms_(2 * kMostNodes + 1, width_),
        broadcasts_(kMostPositions, width_),
        g_(kMostPositions, 2 * width_),
        pooled_(kMostPositions, std::max(2 * width_, 4 * kStoneWidth)),
        last_h_(kMaxCells, width_),
        outputs_(kMaxCells, kPolicyOutputs),
        stones_(kMaxHand, kStoneWidth),
        scratch_(kMostNodes, pooled_.width()) {
    pages_.emplace_back(width_);
  }

  void evaluate(std::span<Query> batch) override {
    wanted_pages_ =
        std::clamp(static_cast<int>(batch.size()) / kQueriesPerKeptPage, wanted_pages_, kMostPages);
    for (Query& query : batch) {
      if (!query.moves.empty() && recall(query)) continue;
      if (page().is_full()) turn_page();
      hands_.add_to(page().batch, game_of(query), *query.state);
      queries_.push_back(&query);
    }
    answer();
  }

 private:
  static constexpr int kPlaceBits = 12;
  struct Place {
    std::uint8_t page = 0;
    std::uint8_t position = 0;
  };

  const Game& game_of(const Query& query) const {
    return query.game != nullptr ? *query.game : game_;
  }
  Page& page() { return pages_[page_]; }

  Place& place_of(const State& state) {
    std::uint64_t hash =
        state.mine + 3 * state.theirs + scramble(state.my_hand << 28 ^ state.their_hand);
    for (const int cell : Members(state.theirs)) {
      hash += std::uint64_t{state.stones[cell].bits()} << (cell & 31);
    }
    return places_[scramble(hash) >> (64 - kPlaceBits)];
  }

  bool recall(Query& query) {
    const auto [number, position] = place_of(*query.state);
    Page& kept = pages_[number];
    if (position >= kept.answers.size()) return false;
    const auto& [game, state, value] = kept.answers[position];
    if (game != game_of(query).key() || state != *query.state) return false;
    query.value = value;
    kept.batch.positions[position].game = &game_of(query);
    rate_moves(kept, position, query);
    return true;
  }

  void turn_page() {
    answer();
    page_ = (page_ + 1) % std::clamp(kKeptNumbers / (width_ * kNodesPerPage), 1, wanted_pages_);
    if (page_ == std::ssize(pages_)) pages_.emplace_back(width_);
    page().batch.clear();
    page().answers.clear();
  }

  // out += layer(in) and out = layer(in), for adjacent rows.
  void add(const Layers::Layer& layer, const float* in, float* out, int rows) {
    net_->run(layer, in, out, rows, false, scratch_);
  }
  void set(const Layers::Layer& layer, const float* in, float* out, int rows) {
    net_->run(layer, in, out, rows, true, scratch_);
  }

  // For the rows from `first` on.
  void embed(const Matrix<float>& table, const std::vector<std::int32_t>& features, int each,
             int first, float* out) const {
    net_->ops.sum_lists(table.data(), table.width(), features.data() + std::ptrdiff_t{first} * each,
                        each, static_cast<int>(features.size()) / each - first, out);
  }

  // For the page's positions from `first` on.
  void run_trunk(int first) {
    const Layers& net = *net_;
    auto& [batch, answers, e, h, u] = page();
    const int positions = batch.size() - first;
    const int node = batch.node_starts[first];
    const int nodes = batch.nodes() - node;
    const int stone = batch.stone_starts[std::size_t{2} * first];
    embed(net.stones, batch.stone_features, kStoneFeatures, stone, e.row(stone));
    embed(net.nodes, batch.node_features, kNodeFeatures, node, h.row(node));
    embed(net.positions, batch.position_features, kPositionFeatures, first, g_.row(0));
    net.ops.pool(e.row(0), kStoneWidth, batch.hand_groups(first), pooled_.row(0));
    add(net.hands, pooled_.row(0), g_.row(0), positions);
    for (const Layers::Block& block : net.blocks) {
      set(block.mix, h.row(node), terms_.row(1 + 2 * node), nodes);
      set(block.broadcast, g_.row(0), broadcasts_.row(0), positions);
      net.ops.pass_messages({terms_.row(1), batch.links[0].data(), broadcasts_.row(0)}, width_,
                            batch.node_groups(first), u.row(0), pooled_.row(0));
      if (&block != &net.blocks.back()) add(block.out, u.row(node), h.row(node), nodes);
      add(block.pool, pooled_.row(0), g_.row(0), positions);
    }
  }

  void answer() {
    if (queries_.empty()) return;
    std::vector<Page::Answer>& answers = page().answers;
    run_trunk(static_cast<int>(answers.size()));
    Matrix<float>& hidden = broadcasts_;
    set(net_->value_hidden, g_.row(0), hidden.row(0), static_cast<int>(queries_.size()));
    for (int row = 0; Query* const query : queries_) {
      const auto position = static_cast<std::uint8_t>(answers.size());
      std::array<float, padded(kValueOutputs)> value{};
      add(net_->value, hidden.row(row++), value.data(), 1);
      query->value = OutcomeProbabilities(page().batch.positions[position], value.data()).value();
      answers.push_back({game_of(*query).key(), *query->state, query->value});
      place_of(*query->state) = {static_cast<std::uint8_t>(page_), position};
      if (!query->moves.empty()) rate_moves(page(), position, *query);
    }
    queries_.clear();
  }

  void rate_moves(Page& kept, std::ptrdiff_t position, Query& query) {
    auto& [batch, answers, e, h, u] = kept;
    const int node = batch.node_starts[position];
    const int nodes = batch.node_starts[position + 1] - node;
    std::copy_n(h.row(node), nodes * width_, last_h_.row(0));
    if (!net_->blocks.empty()) add(net_->blocks.back().out, u.row(node), last_h_.row(0), nodes);
    set(net_->policy, last_h_.row(0), outputs_.row(0), nodes);
    std::transform(e.row(batch.stone_starts[2 * position]),
                   e.row(batch.stone_starts[2 * position + 1]), stones_.row(0),
                   [](float x) { return std::max(x, 0.0F); });
    write_logits(batch.positions[position], outputs_.row(0), stones_.row(0), query.moves,
                 query.logits.data());
  }

  std::shared_ptr<const Layers> net_;
  Game game_;
  int width_;
  RecentHands hands_;
  std::deque<Page> pages_;
  int page_ = 0;
  int wanted_pages_ = kFewestPages;
  std::array<Place, 1 << kPlaceBits> places_;  // By a hash of the position. One may be outdated.
  std::vector<Query*> queries_;                // Of the page's positions that have no answer yet.
  Matrix<float> terms_;                        // After a row of zeros.
  Matrix<float> broadcasts_;
  Matrix<float> g_;
  Matrix<float> pooled_;
  Matrix<float> last_h_;
  Matrix<float> outputs_;
  Matrix<float> stones_;
  QuantisedRows scratch_;
};

}  // namespace

EvaluatorFactory kernel_evaluators(const Weights& weights, const Game& game,
                                   Arithmetic arithmetic) {
  return [layers = std::make_shared<const Layers>(weights, arithmetic), game] {
    return std::make_unique<Kernel>(layers, game);
  };
}

}  // namespace boxilies::conv
