#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "agents/network/conv/network.h"

namespace boxilies::conv {

// What the rows of a matrix stand for.
enum class Rows : std::uint8_t { kNodes, kStones, kPositions };
inline constexpr std::array kFeaturesOfRow = {kNodeFeatures, kStoneFeatures, kPositionFeatures};

inline constexpr std::array kEmbeddingOfRow = {kNodeEmbedding, kStoneEmbedding, kPositionEmbedding};

// The layers have numbers, which spares a small shard the search for their names.
enum Layer : std::uint8_t { kHands, kPolicy, kValueHidden, kValue, kFirstOfBlocks };
enum BlockPart : std::uint8_t { kMix, kBroadcast, kOut, kPool, kPartsOfBlock };
constexpr int layer_of(int block, int part) {
  return kFirstOfBlocks + block * kPartsOfBlock + part;
}
inline std::string layer_name(int layer) {
  if (layer < kFirstOfBlocks) return std::array{"hands", "policy", "value_hidden", "value"}[layer];
  layer -= kFirstOfBlocks;
  return block_name(layer / kPartsOfBlock,
                    std::array{"mix", "broadcast", "out", "pool"}[layer % kPartsOfBlock]);
}

template <typename Matrix>
struct Outputs {
  Matrix policy;
  Matrix stones;  // relu(e)
  Matrix value;
};

// The network of network.h and its gradient, written once for TensorOps and LoopOps. Those hold the
// batch, the parameters and their gradients.
template <typename Ops>
class Passes {
 public:
  using Matrix = Ops::Matrix;

  Passes(Ops& ops, int blocks) : ops_(ops), blocks_(blocks), inputs_(layer_of(blocks, 0)) {}

  Outputs<Matrix> forward() {
    const Matrix e = ops_.relu(ops_.embed(Rows::kStones));
    Matrix h = ops_.embed(Rows::kNodes);
    Matrix g = ops_.embed(Rows::kPositions);
    g = layer(kHands, ops_.pool(e, Rows::kStones), g);
    for (int block = 0; block < blocks_; ++block) {
      const auto [u, pooled] = ops_.mix(layer(layer_of(block, kMix), ops_.relu(h)),
                                        layer(layer_of(block, kBroadcast), ops_.relu(g)));
      h = layer(layer_of(block, kOut), u, h);
      g = layer(layer_of(block, kPool), pooled, g);
    }
    return {layer(kPolicy, ops_.relu(ops_.with_moves(h))), e,
            layer(kValue, ops_.relu(layer(kValueHidden, ops_.relu(g))))};
  }

  // After forward(), whose relu(e) `stones` is. It changes the slopes.
  void backward(const Matrix& stones, const Outputs<Matrix>& slopes) {
    const Matrix h = through_relu(kPolicy, slopes.policy);
    const Matrix g = through_relu(kValueHidden, through_relu(kValue, slopes.value));
    for (int block = blocks_ - 1; block >= 0; --block) {
      const Matrix u = through(layer_of(block, kOut), h);
      ops_.pool_backward(through(layer_of(block, kPool), g), Rows::kNodes,
                         inputs_[layer_of(block, kOut)], u);
      const auto [nodes, broadcast] = ops_.mix_backward(u);
      through_relu(layer_of(block, kMix), nodes, h);
      through_relu(layer_of(block, kBroadcast), broadcast, g);
    }
    ops_.pool_backward(through(kHands, g), Rows::kStones, stones, slopes.stones);
    ops_.embed_backward(slopes.stones, Rows::kStones);
    ops_.embed_backward(h, Rows::kNodes);
    ops_.embed_backward(g, Rows::kPositions);
  }

 private:
  // For an input after ReLU. It may change the residual.
  Matrix layer(int number, const Matrix& input, const Matrix& residual = {}) {
    return ops_.linear(number, inputs_[number] = ops_.as_factor(input), residual);
  }
  // These take a layer's gradients, and give the slope of its input: after ReLU, or before it. That
  // is added to `sum` if there is one.
  Matrix through(int number, const Matrix& slope) {
    return ops_.linear_backward(number, inputs_[number], slope, false, {});
  }
  Matrix through_relu(int number, const Matrix& slope, const Matrix& sum = {}) {
    return ops_.linear_backward(number, inputs_[number], slope, true, sum);
  }

  Ops& ops_;
  int blocks_;
  std::vector<Matrix> inputs_;  // By layer.
};

}  // namespace boxilies::conv
