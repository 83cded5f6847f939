#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "agents/network/conv/network.h"
#include "agents/network/linear.h"

namespace boxilies::conv {

// A network's arrays, laid out for the kernel's arithmetic.
class Layers {
 public:
  using Layer = std::variant<FloatLinear, ShortLinear, QuantisedLinear>;
  struct Block {
    Layer mix;
    Layer broadcast;
    Layer out;
    Layer pool;
  };

  Layers(const Weights& weights, Arithmetic arithmetic);

  // For adjacent rows: out += layer(in), or with `overwrites` out = layer(in).
  void run(const Layer& layer, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& scratch) const;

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

 private:
  Layer layer_of(const Weights& weights, const std::string& name) const;
};

}  // namespace boxilies::conv
