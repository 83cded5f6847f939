#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "agents/ops/row_ops.h"
#include "env/game/game.h"

namespace boxilies {

inline constexpr int kMaxLayers = 16;

struct NetworkShape {
  int width = 128;
  int layers = 2;

  bool operator==(const NetworkShape&) const = default;
};

// Row-major.
struct Array {
  std::vector<std::int64_t> shape;
  std::vector<float> values;

  bool operator==(const Array&) const = default;
};
using Arrays = std::map<std::string, Array>;

// A network. With the features and outputs of Encoding(game), it computes
//
//   h = the sum of the rows of `embedding` that the features name
//   h = h + relu(h) @ layers.N.weight + layers.N.bias,   for each layer N from 0
//   outputs = relu(h) @ head.weight + head.bias
struct Weights {
  GameSpec game;
  NetworkShape shape;
  Arrays arrays;

  bool operator==(const Weights&) const = default;
};

inline constexpr const char* kEmbedding = "embedding";
inline constexpr const char* kHead = "head";
std::string layer_name(int layer);
// Those of the layers, then the head's.
std::vector<std::string> linear_names(NetworkShape shape);

// The names and shapes of a network's arrays, without values.
Arrays array_layout(const Game& game, NetworkShape shape);

// An untrained network.
Weights initial_weights(const Game& game, NetworkShape shape, std::uint64_t seed);

bool is_finite(const Arrays& arrays);

// Throws InputError unless the arrays are those of the layout and all their values are finite.
void check_weights(const Weights& weights);

// Throws InputError, which names the difference, unless a network made for `trained` can play
// `game`. The order of the stones, their names and how they are turned make no difference.
void check_can_play(const GameSpec& trained, const Game& game);

}  // namespace boxilies
