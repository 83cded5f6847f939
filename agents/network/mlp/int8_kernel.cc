#include <algorithm>
#include <cfloat>
#include <cmath>

#include "agents/network/mlp/kernel_evaluator.h"
#include "agents/network/mlp/network.h"

namespace boxilies::mlp {
namespace {

template <typename Whole>
Whole nearest(float value) {
  return static_cast<Whole>(value + std::copysign(0.5F, value));
}

// A layer in bytes. Each column has the finest scale that keeps it within Int8Ops' bounds.
class QuantisedLinear {
 public:
  QuantisedLinear(const Array& weight, const Array& bias)
      : inputs_(padded(static_cast<int>(weight.shape[0]))),
        quads_(inputs_, static_cast<int>(weight.shape[1])),
        scales_(scales_of(weight)),
        bias_(bias.values) {
    const int columns = static_cast<int>(weight.shape[1]);
    for (int input = 0; input < weight.shape[0]; ++input) {
      for (int column = 0; column < columns; ++column) {
        quads_.row(0)[quad_index(quads_.width(), input, column)] =
            nearest<std::int8_t>(weight.values[input * columns + column] / scales_[column]);
      }
    }
    scales_.resize(quads_.width());
    bias_.resize(quads_.width());
  }

  Int8Linear view() const {
    return {quads_.data(), scales_.data(), bias_.data(), inputs_, quads_.width()};
  }

 private:
  static std::vector<float> scales_of(const Array& weight) {
    const std::int64_t columns = weight.shape[1];
    std::vector<float> scales(columns, FLT_MIN);
    // For each of the 16-bit sums, and each column.
    std::vector<double> squares(2 * (weight.shape[0] / kChunk + 1) * columns);
    for (int input = 0; input < weight.shape[0]; ++input) {
      double* const sums = &squares[(input / kChunk * 2 + input % kQuad / 2) * columns];
      for (int column = 0; column < columns; ++column) {
        const float value = weight.values[input * columns + column];
        sums[column] += 1.0 * value * value;
        scales[column] = std::max(scales[column], std::abs(value) * (1.0F / INT8_MAX));
      }
    }
    for (std::size_t i = 0; i < squares.size(); ++i) {
      float& scale = scales[i % columns];
      scale = std::max(scale, static_cast<float>(std::sqrt(squares[i]) / kMaxWeightNorm));
    }
    return scales;
  }

  int inputs_;
  Matrix<std::int8_t> quads_;
  std::vector<float> scales_;
  std::vector<float> bias_;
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
      linears_.emplace_back(weights.arrays.at(name + ".weight"), weights.arrays.at(name + ".bias"));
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

EvaluatorFactory int8_evaluators(const Weights& weights, const Game& game, Int8Ops ops,
                                 LogitOps logit_ops) {
  return KernelEvaluator<Int8Layers>::factory(weights, game, {weights, game, ops}, logit_ops);
}

}  // namespace boxilies::mlp
