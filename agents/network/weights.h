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
  int architecture = 0;  // Its place in architecture_names().

  bool operator==(const NetworkShape&) const = default;
};

// Row-major.
struct Array {
  std::vector<std::int64_t> shape;
  std::vector<float> values;

  bool operator==(const Array&) const = default;
};

using Arrays = std::map<std::string, Array>;

// A network. Only its Architecture knows what the arrays mean.
struct Weights {
  GameSpec game;
  NetworkShape shape;
  Arrays arrays;

  bool operator==(const Weights&) const = default;
};

}  // namespace boxilies
