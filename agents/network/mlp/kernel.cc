#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <memory>
#include <utility>

#include "agents/evaluator.h"
#include "agents/network/architecture.h"
#include "agents/network/linear.h"
#include "agents/network/mlp/encoding.h"
#include "agents/network/mlp/network.h"
#include "agents/ops/matrix.h"

namespace boxilies::mlp {
namespace {

// Positions go through a layer together, while its weights are in the CPU's nearest cache.
constexpr int kRowsPerPass = 32;

// What a kernel does around its arithmetic. `Layers` has
//
//   embed(features, size, out)   out = the sum of the features' embeddings
//   add(layer, ...)   as FloatLinear::run(); the head is the last layer
template <typename Layers>
class KernelEvaluator final : public Evaluator {
 public:
  static EvaluatorFactory factory(const Weights& weights, const Game& game, Layers layers,
                                  LogitOps ops) {
    const auto network = std::make_shared<const Network>(
        Network{game, Encoding(Game(weights.game)), weights.shape, std::move(layers), ops});
    return [network] { return std::unique_ptr<Evaluator>(new KernelEvaluator(network)); };
  }

  void evaluate(std::span<Query> batch) override {
    for (std::size_t first = 0; first < batch.size(); first += kRowsPerPass) {
      answer(batch.subspan(first, std::min<std::size_t>(kRowsPerPass, batch.size() - first)));
    }
  }

 private:
  struct Network {
    Game game;
    Encoding encoding;
    NetworkShape shape;
    Layers layers;
    LogitOps ops;
  };

  explicit KernelEvaluator(std::shared_ptr<const Network> network)
      : net_(std::move(network)),
        hidden_(kRowsPerPass, net_->shape.width),
        outputs_(kRowsPerPass + 1, net_->encoding.output_count()),
        scratch_(kRowsPerPass, hidden_.width()) {}

  // Most queries want only the value, which is in the head's first columns. They get the first
  // rows.
  void answer(std::span<Query> queries) {
    const Network& net = *net_;
    const int size = static_cast<int>(queries.size());
    int values = 0;
    for (int with_moves = size; Query& query : queries) {
      const int row = query.moves.empty() ? values++ : --with_moves;
      queries_[row] = &query;
      const int features = net.encoding.write_features(net.game, *query.state, features_.data());
      net.layers.embed(features_.data(), features, hidden_.row(row));
    }
    for (int layer = 0; layer < net.shape.layers; ++layer) {
      net.layers.add(layer, hidden_.width(), hidden_.row(0), hidden_.row(0), size, false, scratch_);
    }
    net.layers.add(net.shape.layers, padded(net.encoding.value_outputs()), hidden_.row(0),
                   outputs_.row(0), values, true, scratch_);
    net.layers.add(net.shape.layers, outputs_.width(), hidden_.row(values), outputs_.row(values),
                   size - values, true, scratch_);
    // From the last, as no_output() may be the first column of the next row.
    for (int row = size - 1; row >= 0; --row) {
      outputs_.row(row)[net.encoding.no_output()] = 0;
      net.encoding.answer(net.game, outputs_.row(row), net.ops, *queries_[row]);
    }
  }

  std::shared_ptr<const Network> net_;
  std::array<std::int32_t, kMaxActiveFeatures> features_{};
  std::array<Query*, kRowsPerPass> queries_{};  // By row.
  Matrix<float> hidden_;
  Matrix<float> outputs_;
  QuantisedRows scratch_;
};

class FloatLayers {
 public:
  FloatLayers(const Weights& weights, RowOps ops)
      : ops_(ops),
        embedding_(static_cast<int>(weights.arrays.at(kEmbedding).shape[0]), weights.shape.width) {
    copy_rows(weights.arrays.at(kEmbedding), embedding_, 0);
    for (const std::string& name : linear_names(weights.shape)) {
      linears_.emplace_back(weights, name);
    }
  }

  void embed(const std::int32_t* features, int size, float* out) const {
    ops_.sum_rows(embedding_.data(), embedding_.width(), features, size, out);
  }

  void add(int layer, int columns, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& /*scratch*/) const {
    linears_[layer].run(ops_, columns, in, out, rows, overwrites);
  }

 private:
  RowOps ops_;
  Matrix<float> embedding_;
  std::vector<FloatLinear> linears_;
};

class Int8Layers {
 public:
  Int8Layers(const Weights& weights, const Game& game, Int8Ops ops)
      : ops_(ops),
        embedding_(static_cast<int>(weights.arrays.at(kEmbedding).shape[0]), weights.shape.width) {
    const Array& table = weights.arrays.at(kEmbedding);
    float largest = 0;
    for (const float value : table.values) largest = std::max(largest, std::abs(value));
    // No position's sum can overflow.
    const int most = INT16_MAX / most_active_features(game.length(), game.slots());
    scale_ = std::max(FLT_MIN, largest / static_cast<float>(most));
    const std::int64_t width = weights.shape.width;
    for (int row = 0; row < table.shape[0]; ++row) {
      const auto first = table.values.begin() + row * width;
      std::transform(first, first + width, embedding_.row(row),
                     [&](float value) { return nearest<std::int16_t>(value / scale_); });
    }
    for (const std::string& name : linear_names(weights.shape)) {
      linears_.emplace_back(weights, name);
    }
  }

  void embed(const std::int32_t* features, int size, float* out) const {
    ops_.sum_rows(embedding_.data(), embedding_.width(), features, size, scale_, out);
  }

  void add(int layer, int columns, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& scratch) const {
    linears_[layer].run(ops_, columns, in, out, rows, overwrites, scratch);
  }

 private:
  Int8Ops ops_;
  Matrix<std::int16_t> embedding_;
  float scale_ = 0;
  std::vector<QuantisedLinear> linears_;
};

}  // namespace

EvaluatorFactory float_evaluators(const Weights& weights, const Game& game, RowOps ops) {
  return KernelEvaluator<FloatLayers>::factory(weights, game, {weights, ops}, ops.logits);
}

EvaluatorFactory int8_evaluators(const Weights& weights, const Game& game, Int8Ops ops,
                                 LogitOps logit_ops) {
  return KernelEvaluator<Int8Layers>::factory(weights, game, {weights, game, ops}, logit_ops);
}

}  // namespace boxilies::mlp
