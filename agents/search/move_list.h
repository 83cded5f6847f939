#pragma once

#include <span>
#include <vector>

#include "agents/ops/logit_ops.h"
#include "agents/search/node.h"

namespace boxilies {

// All the moves of one position, with their priors, in plain arrays for vector arithmetic. A node
// stores only the few that are taken from here.
class MoveList {
 public:
  struct Taken {
    int move;  // Its place in the list.
    float rank;
  };

  static constexpr std::size_t kBytesOfMove = sizeof(Placement) + 3 * sizeof(float);

  explicit MoveList(LogitOps ops) : ops_(ops) {}
  const LogitOps& ops() const { return ops_; }

  // The answer to the query goes straight into the list, and rank() comes next.
  Query list(const Game& game, const State& state);
  void rank(float prior_temperature);

  int size() const { return size_; }
  // The floats have room up to padded(size()).
  std::span<const Placement> moves() const { return std::span(moves_).first(size_); }
  std::span<const float> logits() const { return std::span(logits_).first(size_); }
  std::span<const float> priors() const { return std::span(priors_).first(size_); }
  std::span<float> priors() { return std::span(priors_).first(size_); }
  // Moves are taken from the highest rank down.
  std::span<float> ranks() { return std::span(ranks_).first(size_); }

  // Takes those that the position's node has already.
  void take(std::span<const Edge> stored);
  // Takes up to `count` more. The result is valid until the next call.
  std::span<const Edge> take_best(int count);
  // In the order of the node's edges.
  std::span<const Taken> taken() const { return taken_; }

 private:
  void take(int move);

  LogitOps ops_;
  int size_ = 0;
  // These never shrink, so that a search seldom has to allocate or clear anything.
  std::vector<Placement> moves_;
  std::vector<float> logits_;
  std::vector<float> priors_;
  std::vector<float> ranks_;  // Minus infinity once a move is taken.
  std::vector<Taken> taken_;
  std::vector<Edge> edges_;
};

}  // namespace boxilies
