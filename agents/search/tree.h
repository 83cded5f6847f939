#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "agents/evaluator.h"
#include "agents/ops/logit_ops.h"
#include "agents/search/settings.h"

namespace boxilies {

// A search tree, with no say in where it grows.
//
// An expanded node lists its moves in plain arrays, for vector arithmetic. Only the tried moves and
// then the best untried one are edges: all untried moves have the same estimated value, so no rule
// would take another.
class Tree {
 public:
  static constexpr int kRoot = 0;
  static constexpr int kNone = -1;

  struct Edge {
    int move = 0;  // Its place among the node's moves.
    int child = kNone;
    float logit = 0;  // The logarithm of the evaluator's prior, at prior_temperature.
    float prior = 0;
    float rank = 0;  // Untried moves are taken from the highest rank down.
  };

  struct Node {
    Value first_value;        // The evaluator's.
    Value value;              // With all that the search has found below.
    float utility = 0;        // Of `value`: about -1 to 1.
    float backup_weight = 1;  // What each visit weighs in its parent's value.
    bool exact = false;
    int visits = 1;
    int first_move = 0;
    int moves = 0;  // 0 until they are listed.
    int tried = 0;
  };

  static constexpr std::size_t kBytesOfMove = sizeof(Placement) + 3 * sizeof(float) + sizeof(Edge);

  explicit Tree(LogitOps ops) : ops_(ops) {}
  const LogitOps& ops() const { return ops_; }

  // Leaves a root without a value. The margin counts for margin_weight at a typical margin on such
  // a board.
  void reset(const Game& game, const SearchSettings& settings);

  std::size_t bytes() const { return nodes_.size() * sizeof(Node) + moves_end_ * kBytesOfMove; }
  const Node& node(int index) const { return nodes_[index]; }
  const Node& root() const { return nodes_[kRoot]; }

  // One for each of a node's moves. The floats have room up to padded(moves).
  std::span<const Placement> moves(const Node& node) const { return part(moves_, node); }
  std::span<const float> logits(const Node& node) const { return part(logits_, node); }
  std::span<const float> priors(const Node& node) const { return part(priors_, node); }
  // Whoever changes these calls rank_untried() next.
  std::span<float> root_priors() { return std::span(priors_).first(root().moves); }
  std::span<float> root_ranks() { return std::span(ranks_).first(root().moves); }

  std::span<const Edge> edges(const Node& node) const {
    return part(edges_, node).first(std::min(node.tried + 1, node.moves));
  }
  std::span<const Edge> tried_edges(const Node& node) const {
    return part(edges_, node).first(node.tried);
  }

  // Of a tried move, for the player who makes it.
  float utility(const Edge& edge) const { return -nodes_[edge.child].utility; }
  int visits(const Edge& edge) const { return nodes_[edge.child].visits; }
  // Its visits, as they count for its parent's value.
  float weight(const Edge& edge) const {
    return static_cast<float>(visits(edge)) * nodes_[edge.child].backup_weight;
  }
  bool is_exact(const Edge& edge) const { return nodes_[edge.child].exact; }
  float utility(Value value) const {
    return outcome_scale_ * value.outcome + margin_scale_ * value.margin;
  }
  // What an untried move is taken to be worth: the evaluator's value, mixed with the prior-weighted
  // mean of the tried moves. It is v_mix in Gumbel search, and PUCT's first-play urgency here.
  float mixed_value(const Node& node) const;

  // Lists the moves of a node, whose position is `state`. The answer to the query goes straight
  // into the tree, and expand() comes next.
  Query list_moves(int index, const Game& game, const State& state);
  void expand(int index);
  void set_root_value(Value value);
  // Adds the result of the parent's best untried move.
  void add_node(int parent, Value value, bool exact);
  // Makes an edge of the best untried move.
  void rank_untried(int index);
  // Counts a visit and takes the value anew from the children.
  void update(int index);

 private:
  template <typename T>
  static std::span<const T> part(const std::vector<T>& all, const Node& node) {
    return std::span(all).subspan(node.first_move, node.moves);
  }

  // A position is as good for the player who moved there as it is bad for the one to move.
  float backup_weight_of(float utility) const {
    return optimism_ == 0 ? 1 : std::exp(-optimism_ * utility);
  }

  LogitOps ops_;
  std::vector<Node> nodes_;
  // These never shrink, so that a search seldom has to allocate or clear anything.
  std::vector<Placement> moves_;
  std::vector<float> logits_;
  std::vector<float> priors_;
  std::vector<float> ranks_;  // Minus infinity once a move is tried.
  std::vector<Edge> edges_;
  int moves_end_ = 0;
  float outcome_scale_ = 1;
  float margin_scale_ = 0;
  float logit_scale_ = 1;
  float optimism_ = 0;
};

}  // namespace boxilies
