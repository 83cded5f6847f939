#include "agents/network/conv/layers.h"

namespace boxilies::conv {
namespace {

Matrix<float> embedding_of(const Weights& weights, const char* name) {
  const Array& array = weights.arrays.at(name);
  Matrix<float> table(static_cast<int>(array.shape[0]), static_cast<int>(array.shape[1]));
  copy_rows(array, table, 0);
  return table;
}

}  // namespace

Layers::Layers(const Weights& weights, Arithmetic arithmetic)
    : width(padded(weights.shape.width)),
      ops(arithmetic == Arithmetic::kPlainFloat ? plain_row_ops() : simd_row_ops()),
      int8_ops(arithmetic == Arithmetic::kFastest ? simd_int8_ops() : std::nullopt),
      int16_ops(arithmetic == Arithmetic::kPlainFloat ? std::nullopt : simd_int16_ops()),
      nodes(embedding_of(weights, kNodeEmbedding)),
      stones(embedding_of(weights, kStoneEmbedding)),
      positions(embedding_of(weights, kPositionEmbedding)),
      hands(layer_of(weights, "hands")),
      policy(layer_of(weights, "policy")),
      value_hidden(layer_of(weights, "value_hidden")),
      value(FloatLinear(weights, "value")) {
  for (int block = 0; block < weights.shape.layers; ++block) {
    const auto layer = [&](const char* part) { return layer_of(weights, block_name(block, part)); };
    blocks.push_back({layer("mix"), layer("broadcast"), layer("out"), layer("pool")});
  }
}

Layers::Layer Layers::layer_of(const Weights& weights, const std::string& name) const {
  if (int8_ops) return QuantisedLinear(weights, name);
  if (int16_ops) return ShortLinear(weights, name);
  return FloatLinear(weights, name);
}

void Layers::run(const Layer& layer, const float* in, float* out, int rows, bool overwrites,
                 QuantisedRows& scratch) const {
  if (const auto* const floats = std::get_if<FloatLinear>(&layer)) {
    floats->run(ops, in, out, rows, overwrites);
  } else if (int8_ops) {
    std::get<QuantisedLinear>(layer).run(*int8_ops, in, out, rows, overwrites, scratch);
  } else if (int16_ops) {
    int16_ops->add_products(std::get<ShortLinear>(layer).view(), in, out, rows, overwrites);
  }
}

}  // namespace boxilies::conv
