#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "agents/network/conv/mixing.h"
#include "agents/network/conv/network.h"
#include "agents/network/linear.h"

namespace boxilies::conv {
namespace {

// So many nodes go through a layer together: enough to share its weights, and few enough to stay in
// the CPU's caches.
constexpr int kNodesPerPass = 128;
constexpr int kMostNodes = kNodesPerPass + kMaxCells;

// In bytes, in 16-bit integers or in floats.
struct Layer {
  Layer(const Weights& weights, const std::string& name, bool in_bytes, bool in_shorts) {
    if (in_bytes) {
      bytes.emplace(weights, name);
    } else if (in_shorts) {
      shorts.emplace(weights, name);
    } else {
      floats.emplace(weights, name);
    }
  }

  std::optional<QuantisedLinear> bytes;
  std::optional<ShortLinear> shorts;
  std::optional<FloatLinear> floats;
};

struct Network {
  struct Block {
    Layer mix;
    Layer broadcast;
    Layer out;
    Layer pool;
  };

  Network(const Weights& weights, Arithmetic arithmetic)
      : width(padded(weights.shape.width)),
        ops(arithmetic == Arithmetic::kPlainFloat ? plain_row_ops() : simd_row_ops()),
        int8_ops(arithmetic == Arithmetic::kFastest ? simd_int8_ops() : std::nullopt),
        int16_ops(arithmetic == Arithmetic::kPlainFloat ? std::nullopt : simd_int16_ops()),
        nodes(table_of(weights, kNodeEmbedding)),
        stones(table_of(weights, kStoneEmbedding)),
        positions(table_of(weights, kPositionEmbedding)),
        hands(layer_of(weights, "hands")),
        policy(layer_of(weights, "policy")),
        value_hidden(layer_of(weights, "value_hidden")),
        value(weights, "value", false, false) {
    for (int block = 0; block < weights.shape.layers; ++block) {
      const auto layer = [&](const char* part) {
        return layer_of(weights, block_name(block, part));
      };
      blocks.push_back({layer("mix"), layer("broadcast"), layer("out"), layer("pool")});
    }
  }

  Layer layer_of(const Weights& weights, const std::string& name) const {
    return {weights, name, int8_ops.has_value(), int16_ops.has_value()};
  }

  static Matrix<float> table_of(const Weights& weights, const char* name) {
    const Array& array = weights.arrays.at(name);
    Matrix<float> table(static_cast<int>(array.shape[0]), static_cast<int>(array.shape[1]));
    copy_rows(array, table, 0);
    return table;
  }

  int width;
  RowOps ops;
  std::optional<Int8Ops> int8_ops;
  std::optional<Int16Ops> int16_ops;
  Matrix<float> nodes;
  Matrix<float> stones;
  Matrix<float> positions;
  Layer hands;
  std::vector<Block> blocks;
  Layer policy;
  Layer value_hidden;
  Layer value;
};

class Kernel final : public Evaluator {
 public:
  Kernel(std::shared_ptr<const Network> network, Game game)
      : net_(std::move(network)),
        game_(std::move(game)),
        width_(net_->width),
        e_(kMostStones, kStoneWidth),
        h_(kMostNodes, width_),
        u_(kMostNodes, width_),
        terms_(2 * kMostNodes + kMostPositions + 1, width_),
        g_(kMostPositions, 2 * width_),
        pooled_(kMostPositions, std::max(2 * width_, 4 * kStoneWidth)),
        outputs_(kMostNodes, kPolicyOutputs),
        bytes_(kMostNodes, pooled_.width()),
        rows_(kMostNodes) {}

  // Those that want their moves rated go first, as only they need the last nodes' outputs.
  void evaluate(std::span<Query> batch) override {
    for (const bool with_moves : {true, false}) {
      for (Query& query : batch) {
        if (query.moves.empty() == with_moves) continue;
        batch_.add(query.game != nullptr ? *query.game : game_, *query.state);
        queries_.push_back(&query);
        if (with_moves) policy_nodes_ = batch_.nodes();
        if (batch_.nodes() >= kNodesPerPass || batch_.size() == kMostPositions) answer();
      }
    }
    if (batch_.size() > 0) answer();
  }

 private:
  static constexpr int kMostPositions = 32;
  static constexpr int kMostStones = kMostPositions * 2 * kMaxHand;

  // out += layer(in) and out = layer(in), for adjacent rows.
  void add(const Layer& layer, const float* in, float* out, int rows) {
    run(layer, in, out, rows, false);
  }
  void set(const Layer& layer, const float* in, float* out, int rows) {
    run(layer, in, out, rows, true);
  }

  void run(const Layer& layer, const float* in, float* out, int rows, bool overwrites) {
    if (layer.floats) {
      const Linear linear = layer.floats->view();
      if (overwrites) std::fill_n(out, rows * linear.width, 0.0F);
      for (std::ptrdiff_t row = 0; row < rows; ++row) {
        net_->ops.add_product(linear, linear.width, in + row * linear.inputs,
                              out + row * linear.width);
      }
    } else if (layer.shorts && net_->int16_ops) {
      net_->int16_ops->add_products(layer.shorts->view(), in, out, rows, overwrites);
    } else if (layer.bytes && net_->int8_ops) {
      Int8Linear linear = layer.bytes->view();
      linear.overwrites = overwrites;
      for (std::ptrdiff_t row = 0; row < rows; ++row) {
        rows_[row] = {in + row * linear.inputs, out + row * linear.width,
                      bytes_.row(0) + row * linear.inputs};
      }
      net_->int8_ops->quantise(linear.inputs, std::span(rows_).first(rows));
      net_->int8_ops->add_products(linear, linear.width, std::span(rows_).first(rows));
    }
  }

  void embed(const Matrix<float>& table, const std::vector<std::int32_t>& features, int count,
             Matrix<float>& out) const {
    net_->ops.sum_lists(table.data(), table.width(), features.data(),
                        static_cast<int>(features.size()) / count, count, out.row(0));
  }

  void run_trunk() {
    const Network& net = *net_;
    const int nodes = batch_.nodes();
    embed(net.stones, batch_.stone_features, batch_.stones(), e_);
    embed(net.nodes, batch_.node_features, nodes, h_);
    embed(net.positions, batch_.position_features, batch_.size(), g_);
    pool(net.ops, e_.row(0), kStoneWidth, batch_.stone_starts, batch_.copies.data(),
         pooled_.row(0));
    add(net.hands, pooled_.row(0), g_.row(0), batch_.size());
    list_mixed_rows(batch_, mixed_rows_);
    std::fill_n(terms_.row(mixed_terms(batch_) - 1), width_, 0.0F);
    for (const Network::Block& block : net.blocks) {
      set(block.mix, h_.row(0), terms_.row(0), nodes);
      set(block.broadcast, g_.row(0), terms_.row(2 * nodes), batch_.size());
      net.ops.sum_lists(terms_.data(), width_, mixed_rows_.data(), kMixedRows, nodes, u_.row(0));
      add(block.out, u_.row(0), h_.row(0), &block == &net.blocks.back() ? policy_nodes_ : nodes);
      pool(net.ops, u_.row(0), width_, batch_.node_starts, nullptr, pooled_.row(0));
      add(block.pool, pooled_.row(0), g_.row(0), batch_.size());
    }
  }

  void answer() {
    run_trunk();
    set(net_->value_hidden, g_.row(0), u_.row(0), batch_.size());
    set(net_->policy, h_.row(0), outputs_.row(0), policy_nodes_);
    for (std::ptrdiff_t i = 0; i < batch_.size(); ++i) {
      Query& query = *queries_[i];
      std::array<float, padded(kValueOutputs)> value{};
      add(net_->value, u_.row(0) + i * width_, value.data(), 1);
      query.value = OutcomeProbabilities(batch_.positions[i], value.data()).value();
      if (query.moves.empty()) continue;
      float* const stones = e_.row(batch_.stone_starts[2 * i]);
      std::transform(stones, e_.row(batch_.stone_starts[2 * i + 1]), stones,
                     [](float x) { return std::max(x, 0.0F); });
      write_logits(batch_.positions[i], outputs_.row(batch_.node_starts[i]), stones, query.moves,
                   query.logits.data());
    }
    batch_.clear();
    queries_.clear();
    policy_nodes_ = 0;
  }

  std::shared_ptr<const Network> net_;
  Game game_;
  int width_;
  Batch batch_;
  std::vector<Query*> queries_;
  int policy_nodes_ = 0;
  std::vector<std::int32_t> mixed_rows_;
  // As network.h names them.
  Matrix<float> e_;
  Matrix<float> h_;
  Matrix<float> u_;
  Matrix<float> terms_;
  Matrix<float> g_;
  Matrix<float> pooled_;
  Matrix<float> outputs_;
  Matrix<std::uint8_t> bytes_;
  std::vector<Int8Row> rows_;
};

}  // namespace

EvaluatorFactory kernel_evaluators(const Weights& weights, const Game& game,
                                   Arithmetic arithmetic) {
  return [network = std::make_shared<const Network>(weights, arithmetic), game] {
    return std::make_unique<Kernel>(network, game);
  };
}

}  // namespace boxilies::conv
