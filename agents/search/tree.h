#pragma once

#include <span>
#include <vector>

#include "agents/search/settings.h"
#include "agents/value.h"
#include "env/placement.h"

namespace boxilies {

// A search tree, with no say in where it grows.
//
// A node's tried moves come first, and the best untried one follows them. All untried moves have
// the same estimated value, so no rule would take another, and selection never scans them.
class Tree {
 public:
  static constexpr int kRoot = 0;
  static constexpr int kNone = -1;

  struct Edge {
    Move move;
    int child = kNone;
    float logit = 0;  // The logarithm of the evaluator's prior, at prior_temperature.
    float prior = 0;
    float rank = 0;  // Untried moves are taken from the highest rank down.
  };

  struct Node {
    Value first_value;  // The evaluator's.
    Value value;        // With all that the search has found below.
    float utility = 0;  // Of `value`: about -1 to 1.
    bool exact = false;
    int visits = 1;
    int first_edge = 0;
    int edges = 0;  // 0 until it is expanded.
    int tried = 0;
  };

  // Empties the tree. The margin counts for margin_weight at a typical margin on such a board.
  void reset(const Game& game, const SearchSettings& settings);

  const Node& node(int index) const { return nodes_[index]; }
  const Node& root() const { return nodes_[kRoot]; }
  std::span<Edge> edges(const Node& node) {
    return std::span(edges_).subspan(node.first_edge, node.edges);
  }
  std::span<const Edge> edges(const Node& node) const {
    return std::span(edges_).subspan(node.first_edge, node.edges);
  }
  std::span<const Edge> tried_edges(const Node& node) const {
    return edges(node).first(node.tried);
  }

  // Of a tried move, for the player who makes it.
  float utility(const Edge& edge) const { return -nodes_[edge.child].utility; }
  int visits(const Edge& edge) const { return nodes_[edge.child].visits; }
  bool is_exact(const Edge& edge) const { return nodes_[edge.child].exact; }
  float utility(Value value) const {
    return outcome_scale_ * value.outcome + margin_scale_ * value.margin;
  }
  // What an untried move is taken to be worth: mctx's mix of the evaluator's value and the
  // prior-weighted mean of the tried moves.
  float untried_utility(const Node& node) const;

  // Adds the root if `parent` is kNone, else the result of the parent's best untried move.
  void add_node(int parent, Value value, bool exact);
  void expand(int index, std::span<const Placement> moves, std::span<const float> logits);
  // Brings the best untried move forward. Only needed after ranks were changed.
  void rank_untried(int index);
  // Counts a visit and takes the value anew from the children.
  void update(int index);

 private:
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  float outcome_scale_ = 1;
  float margin_scale_ = 0;
  float logit_scale_ = 1;
};

}  // namespace boxilies
