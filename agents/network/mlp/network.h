#pragma once

#include <string>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/ops/int8_ops.h"
#include "agents/ops/row_ops.h"

namespace boxilies::mlp {

// A residual multilayer perceptron for one game. With the features and outputs of Encoding(game):
//
//   h = the sum of the rows of `embedding` that the features name
//   h = h + relu(h) @ layers.N.weight + layers.N.bias,   for each layer N from 0
//   outputs = relu(h) @ head.weight + head.bias
//
// The arrays of a symmetric one hold the weights that its Views share. Its head takes the squares
// of relu(h), so that features interact even with no layer.

inline constexpr const char* kEmbedding = "embedding";
inline constexpr const char* kHead = "head";

// Those of the layers, then the head's.
std::vector<std::string> linear_names(const NetworkShape& shape);

EvaluatorFactory float_evaluators(const Weights& weights, const Game& game, RowOps ops);
// Faster for a batch, and off by about a hundredth.
EvaluatorFactory int8_evaluators(const Weights& weights, const Game& game, Int8Ops ops,
                                 RowOps row_ops);

// Copies the layers, and the rows and columns of the cells, arrows and stones that both games have.
// Boards are laid on each other at their top left corners. With another number of views, only the
// units that both have are copied, and no layer but the head.
void copy_shared_weights(const Weights& from, Weights& to);

}  // namespace boxilies::mlp
