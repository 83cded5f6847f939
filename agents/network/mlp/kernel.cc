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

// A position on its way through a layer, which adds its result to `out`.
struct Activations {
  const float* hidden = nullptr;
  float* out = nullptr;
};

// Positions go through a layer together, while its weights are in the CPU's nearest cache.
constexpr int kRowsPerPass = 32;

// What a kernel does around its arithmetic. `Layers` has
//
//   embed(features, size, out)      out = the sum of the features' embeddings
//   add(layer, columns, passages)   in the first `columns`; the head is the last layer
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
        outputs_(kRowsPerPass, net_->encoding.no_output() + 1) {}

  void answer(std::span<Query> queries) {
    const Network& net = *net_;
    const int size = static_cast<int>(queries.size());
    for (int i = 0; i < size; ++i) {
      const int features =
          net.encoding.write_features(net.game, *queries[i].state, features_.data());
      net.layers.embed(features_.data(), features, hidden_.row(i));
      activations_[i] = {hidden_.row(i), hidden_.row(i)};
    }
    for (int layer = 0; layer < net.shape.layers; ++layer) {
      net.layers.add(layer, hidden_.width(), std::span(activations_).first(size));
    }
    run_head(queries);
    for (int i = 0; i < size; ++i) {
      net.encoding.answer(net.game, outputs_.row(i), net.ops, queries[i]);
    }
  }

  // Most queries want only the value, which is in the first columns.
  void run_head(std::span<const Query> queries) {
    const Network& net = *net_;
    int values_end = 0;
    int moves_start = kRowsPerPass;
    for (int i = 0; i < std::ssize(queries); ++i) {
      activations_[queries[i].moves.empty() ? values_end++ : --moves_start] = {hidden_.row(i),
                                                                               outputs_.row(i)};
    }
    const auto run = [&](int outputs, std::span<const Activations> activations) {
      for (const Activations& row : activations) std::fill_n(row.out, padded(outputs), 0.0F);
      net.layers.add(net.shape.layers, padded(outputs), activations);
    };
    run(net.encoding.value_outputs(), std::span(activations_).first(values_end));
    run(net.encoding.output_count(), std::span(activations_).subspan(moves_start));
  }

  std::shared_ptr<const Network> net_;
  std::array<std::int32_t, kMaxActiveFeatures> features_{};
  std::array<Activations, kRowsPerPass> activations_{};
  Matrix<float> hidden_;
  Matrix<float> outputs_;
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

  void add(int layer, int columns, std::span<const Activations> activations) const {
    const Linear linear = linears_[layer].view();
    for (const auto& [hidden, out] : activations) ops_.add_product(linear, columns, hidden, out);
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

  void add(int layer, int columns, std::span<const Activations> activations) const {
    alignas(64) std::array<std::uint8_t, std::size_t{kRowsPerPass} * kMaxWidth> inputs;
    std::array<Int8Row, kRowsPerPass> rows;
    const int width = embedding_.width();
    for (std::size_t i = 0; i < activations.size(); ++i) {
      rows[i] = {activations[i].hidden, activations[i].out, &inputs[i * width]};
    }
    ops_.quantise(width, std::span(rows).first(activations.size()));
    ops_.add_products(linears_[layer].view(), columns, std::span(rows).first(activations.size()));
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
