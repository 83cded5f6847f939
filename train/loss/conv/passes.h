#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "agents/network/conv/network.h"

namespace boxilies::conv {

// What the rows of a matrix stand for.
enum class Rows : std::uint8_t { kNodes, kStones, kPositions };
inline constexpr std::array kFeaturesOfRow = {kNodeFeatures, kStoneFeatures, kPositionFeatures};

template <typename Matrix>
struct Outputs {
  Matrix policy;
  Matrix stones;  // relu(e)
  Matrix value;
};

// The network of network.h and its gradient, written once for TensorOps and LoopOps. Those hold the
// batch, the parameters and their gradients, and a layer's name stands for its arrays.
template <typename Ops>
class Passes {
 public:
  using Matrix = Ops::Matrix;

  Passes(Ops& ops, int layers) : ops_(ops), layers_(layers) {}

  Outputs<Matrix> forward() {
    const Matrix e = ops_.relu(ops_.embed(kStoneEmbedding, Rows::kStones));
    Matrix h = ops_.embed(kNodeEmbedding, Rows::kNodes);
    Matrix g = ops_.embed(kPositionEmbedding, Rows::kPositions);
    g = layer("hands", ops_.pool(e, Rows::kStones), g);
    for (int block = 0; block < layers_; ++block) {
      const Matrix u = ops_.mix(layer(block_name(block, "mix"), ops_.relu(h)),
                                layer(block_name(block, "broadcast"), ops_.relu(g)));
      h = layer(block_name(block, "out"), u, h);
      g = layer(block_name(block, "pool"), ops_.pool(u, Rows::kNodes), g);
    }
    return {layer("policy", ops_.relu(ops_.with_moves(h))), e,
            layer("value", ops_.relu(layer("value_hidden", ops_.relu(g))))};
  }

  // After forward(), whose relu(e) `stones` is. It changes the slopes.
  void backward(const Matrix& stones, const Outputs<Matrix>& slopes) {
    const Matrix h = through_relu("policy", slopes.policy);
    const Matrix g = through_relu("value_hidden", through_relu("value", slopes.value));
    for (int block = layers_ - 1; block >= 0; --block) {
      const Matrix u = through(block_name(block, "out"), h);
      ops_.pool_backward(through(block_name(block, "pool"), g), Rows::kNodes, u);
      ops_.relu_backward(inputs_.at(block_name(block, "out")), u);
      const auto [nodes, broadcast] = ops_.mix_backward(u);
      through_relu(block_name(block, "mix"), nodes, h);
      through_relu(block_name(block, "broadcast"), broadcast, g);
    }
    ops_.pool_backward(through("hands", g), Rows::kStones, slopes.stones);
    ops_.relu_backward(stones, slopes.stones);
    ops_.embed_backward(kStoneEmbedding, slopes.stones, Rows::kStones);
    ops_.embed_backward(kNodeEmbedding, h, Rows::kNodes);
    ops_.embed_backward(kPositionEmbedding, g, Rows::kPositions);
  }

 private:
  // For an input after ReLU. It may change the residual.
  Matrix layer(const std::string& name, const Matrix& input, const Matrix& residual = {}) {
    return ops_.linear(name, inputs_[name] = ops_.as_factor(input), residual);
  }
  // These set a layer's gradients, and give the slope of its input: after ReLU, or before it. That
  // is added to `sum` if there is one.
  Matrix through(const std::string& name, const Matrix& slope) {
    return ops_.linear_backward(name, inputs_.at(name), slope, false, {});
  }
  Matrix through_relu(const std::string& name, const Matrix& slope, const Matrix& sum = {}) {
    return ops_.linear_backward(name, inputs_.at(name), slope, true, sum);
  }

  Ops& ops_;
  int layers_;
  std::map<std::string, Matrix> inputs_;
};

}  // namespace boxilies::conv
