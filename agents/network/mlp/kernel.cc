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
#include "agents/network/mlp/views.h"
#include "agents/ops/matrix.h"

namespace boxilies::mlp {
namespace {

// Positions go through a layer together, while its weights are in the CPU's nearest cache.
constexpr int kRowsPerPass = 32;
// The head's first columns, for the pooled views.
constexpr const char* kValueHead = "value";

Weights kernel_weights(const Weights& weights, const Views& views, int value_outputs) {
  Weights plain = {weights.game, weights.shape, unshared_arrays(weights, views)};
  plain.shape.width = views.count * views.width;
  for (const std::string part : {".weight", ".bias"}) {
    const Array& all = plain.arrays.at(kHead + part);
    Array& first = plain.arrays[kValueHead + part] = {{views.width, value_outputs}};
    if (all.shape.size() == 1) first.shape = {value_outputs};
    for (int row = 0; row < (all.shape.size() == 1 ? 1 : views.width); ++row) {
      const auto start = all.values.begin() + row * all.shape.back();
      first.values.insert(first.values.end(), start, start + value_outputs);
    }
  }
  return plain;
}

std::vector<std::string> kernel_linears(const NetworkShape& shape) {
  std::vector<std::string> names = linear_names(shape);
  names.emplace_back(kValueHead);
  return names;
}

// What a kernel does around its arithmetic. `Layers` has
//
//   embed(features, size, out)   out = the sum of the features' embeddings
//   add(layer, ...)   as FloatLinear::run(); by the order of kernel_linears()
template <typename Layers>
class KernelEvaluator final : public Evaluator {
 public:
  // The layers are made of the weights, the game and `layer_ops`.
  template <typename Ops>
  static EvaluatorFactory factory(const Weights& weights, const Game& game, Ops layer_ops,
                                  RowOps ops) {
    Encoding encoding(Game(weights.game), weights.shape.symmetric);
    Views views(encoding, weights.shape.width);
    const Weights plain = kernel_weights(weights, views, encoding.value_outputs());
    const auto network =
        std::make_shared<const Network>(Network{game, std::move(encoding), std::move(views),
                                                plain.shape, Layers(plain, game, layer_ops), ops});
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
    Views views;
    NetworkShape shape;
    Layers layers;
    RowOps ops;
  };

  explicit KernelEvaluator(std::shared_ptr<const Network> network)
      : net_(std::move(network)),
        hidden_(kRowsPerPass, net_->shape.width),
        pooled_(kRowsPerPass, net_->views.width),
        values_(kRowsPerPass, net_->encoding.value_outputs()),
        outputs_(kRowsPerPass + 1, net_->encoding.output_count()),
        scratch_(kRowsPerPass, hidden_.width()) {}

  // Most queries want only the value. They get the first rows.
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
      net.layers.add(layer, hidden_.row(0), hidden_.row(0), size, false, scratch_);
    }
    if (net.shape.symmetric) square(values, size);
    net.layers.add(net.shape.layers + 1, (net.shape.symmetric ? pooled_ : hidden_).row(0),
                   values_.row(0), size, true, scratch_);
    for (int row = 0; row < values; ++row) {
      net.encoding.answer(net.game, values_.row(row), net.ops.logits, *queries_[row]);
    }
    net.layers.add(net.shape.layers, hidden_.row(values), outputs_.row(values), size - values, true,
                   scratch_);
    // From the last, as no_output() may be the first column of the next row.
    for (int row = size - 1; row >= values; --row) {
      outputs_.row(row)[net.encoding.no_output()] = 0;
      // The same to the last bit as without moves, or a cache would change what a search does.
      std::copy_n(values_.row(row), net.encoding.value_outputs(), outputs_.row(row));
      net.encoding.answer(net.game, outputs_.row(row), net.ops.logits, *queries_[row]);
    }
  }

  // The value's outputs are their own images, so for them the views can be summed first.
  void square(int values, int size) {
    const Views& views = net_->views;
    for (int row = 0; row < size; ++row) {
      net_->ops.pool_squares(hidden_.row(row), views.width, views.count, pooled_.row(row));
    }
    net_->ops.pool_squares(hidden_.row(values), (size - values) * hidden_.width(), 1,
                           hidden_.row(values));
  }

  std::shared_ptr<const Network> net_;
  std::array<std::int32_t, kMaxActiveFeatures> features_{};
  std::array<Query*, kRowsPerPass> queries_{};  // By row.
  Matrix<float> hidden_;
  Matrix<float> pooled_;
  Matrix<float> values_;
  Matrix<float> outputs_;
  QuantisedRows scratch_;
};

class FloatLayers {
 public:
  FloatLayers(const Weights& weights, const Game& /*game*/, RowOps ops)
      : ops_(ops),
        embedding_(static_cast<int>(weights.arrays.at(kEmbedding).shape[0]), weights.shape.width) {
    copy_rows(weights.arrays.at(kEmbedding), embedding_, 0);
    for (const std::string& name : kernel_linears(weights.shape)) {
      linears_.emplace_back(weights, name);
    }
  }

  void embed(const std::int32_t* features, int size, float* out) const {
    ops_.sum_rows(embedding_.data(), embedding_.width(), features, size, out);
  }

  void add(int layer, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& /*scratch*/) const {
    linears_[layer].run(ops_, in, out, rows, overwrites);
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
    for (const std::string& name : kernel_linears(weights.shape)) {
      linears_.emplace_back(weights, name);
    }
  }

  void embed(const std::int32_t* features, int size, float* out) const {
    ops_.sum_rows(embedding_.data(), embedding_.width(), features, size, scale_, out);
  }

  void add(int layer, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& scratch) const {
    linears_[layer].run(ops_, in, out, rows, overwrites, scratch);
  }

 private:
  Int8Ops ops_;
  Matrix<std::int16_t> embedding_;
  float scale_ = 0;
  std::vector<QuantisedLinear> linears_;
};

}  // namespace

EvaluatorFactory float_evaluators(const Weights& weights, const Game& game, RowOps ops) {
  return KernelEvaluator<FloatLayers>::factory(weights, game, ops, ops);
}

EvaluatorFactory int8_evaluators(const Weights& weights, const Game& game, Int8Ops ops,
                                 RowOps row_ops) {
  return KernelEvaluator<Int8Layers>::factory(weights, game, ops, row_ops);
}

}  // namespace boxilies::mlp
