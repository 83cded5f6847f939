#pragma once

#include <array>
#include <span>
#include <string>

#include "agents/evaluator.h"
#include "agents/network/architecture.h"
#include "agents/network/conv/features.h"

namespace boxilies::conv {

// A residual network over the nodes of a position, beside one vector for the whole of it. Its
// convolution treats the four neighbours alike. With name(x) = relu(x) @ name.weight + name.bias,
// embedding(...) the sum of the rows that the features name, and pool(x) = [mean, sum / 8] of
// relu(x):
//
//   e = stone_embedding(each stone in a hand)
//   h = node_embedding(each node)
//   g = position_embedding(the position) + hands([pool(the mover's e), pool(the opponent's e)])
//   for each block N:
//     [own, passed] = blocks.N.mix(h)
//     u = own + the sum of the linked nodes' passed + blocks.N.broadcast(g)
//     h = h + blocks.N.out(u)
//     g = g + blocks.N.pool(pool(u))
//   policy outputs = policy(h), for each node
//   value outputs = value(value_hidden(g))
//
// h has `width` channels, rounded up to a multiple of 16, and g has twice as many.

inline constexpr const char* kNodeEmbedding = "node_embedding";
inline constexpr const char* kStoneEmbedding = "stone_embedding";
inline constexpr const char* kPositionEmbedding = "position_embedding";
std::string block_name(int block, const char* part);

inline constexpr int kStoneWidth = 32;

// A move's logit is relu(e) of its stone times the first policy outputs of its cell. To that, each
// side that captures or faces an empty cell adds a term of the cell and a term of that neighbour.
// Of such a group of terms, the last is for a capture and the others go by Position::beaten_by.
inline constexpr int kSideTerms = kShares + 1;
inline constexpr int kOwnTerms = kStoneWidth;
inline constexpr int kNeighbourTerms = kOwnTerms + kSideTerms;
inline constexpr int kPolicyOutputs = kNeighbourTerms + kSideTerms;

// The captures to come, the mover's minus the opponent's; and the logarithm of how surely the
// expected margin decides the outcome.
inline constexpr int kValueOutputs = 2;
inline constexpr float kMostLogSharpness = 4;

// The probabilities of winning, and of not losing. They differ only where a draw is possible.
struct OutcomeProbabilities {
  OutcomeProbabilities(const Batch::Position& position, const float* value_outputs);
  Value value() const { return {win + no_loss - 1, margin}; }

  float margin;
  float sharpness;
  float draw_width;
  float win;
  float no_loss;
};

inline int side_term(const Batch::Position& position, const Placement& move, int side) {
  static_assert(kShares == 7);
  return position.beaten_by[side][move.exposed.arrows(side)] |
         (kShares * (move.captures >> side & 1));
}

// Of an empty cell. Where there is no such node, it is any other, and no move has a term of it.
struct Neighbour {
  std::ptrdiff_t node;                    // Counted from the position's first.
  std::array<float, kSideTerms> weights;  // 1 for the terms that count, else 0.
};
inline Neighbour neighbour_of(const Batch::Position& position, int cell, int side) {
  const auto open =
      static_cast<float>((position.game->neighbour_set(cell, side) & position.empty) != 0);
  return {position.node_of_cell[position.game->neighbour(cell, side) & (kMaxCells - 1)],
          {open, open, open, open, open, open, open, 1}};
}

// `outputs` start at the position's first node, and `stones`, which are relu(e), at its first
// stone.
void write_logits(const Batch::Position& position, const float* outputs, const float* stones,
                  std::span<const Placement> moves, float* logits);

EvaluatorFactory kernel_evaluators(const Weights& weights, const Game& game, Arithmetic arithmetic);

}  // namespace boxilies::conv
