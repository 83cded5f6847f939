#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "agents/search/arena.h"
#include "agents/search/node.h"
#include "agents/search/settings.h"

namespace boxilies {

// The prior-weighted mean utility of some tried moves.
struct PriorMean {
  void add(const Edge& edge) {
    priors += edge.prior;
    weighted += edge.prior * edge.utility();
  }

  float priors = 0;
  float weighted = 0;
};

// The positions of a search and their values, with no say in where it grows.
//
// It follows "Monte-Carlo Graph Search from First Principles" in KataGo's documentation: visits are
// counted on edges, and a node's value is taken anew from its children's whenever it is visited.
class SearchGraph {
 public:
  // Leaves no node. The margin counts for margin_weight at a typical margin on such a board.
  void reset(const Game& game, const SearchSettings& settings);

  // It depends only on what was added since the reset.
  std::size_t bytes() const;
  static std::size_t bytes_of(std::size_t nodes, std::size_t edges);

  float utility(Value value) const {
    return outcome_scale_ * value.outcome + margin_scale_ * value.margin;
  }
  // What an untried move is taken to be worth: the evaluator's value, mixed with the prior-weighted
  // mean of the tried moves. It is v_mix in Gumbel search, and PUCT's first-play urgency here.
  float mixed_value(const SearchNode& node) const;
  float mixed_value(const SearchNode& node, PriorMean tried) const;

  SearchNode& add_node() { return *nodes_.allocate(1) = {}; }
  // Lets find() give it to other lines. The key is a position_key().
  void share(SearchNode& node, std::uint64_t key);
  SearchNode* find(std::uint64_t key) const;
  // Appends to the node's edges, which may move.
  void add_edges(SearchNode& node, std::span<const Edge> edges);

  // The evaluator's value, which is a node's first visit.
  void set_first_value(SearchNode& node, Value value) const;
  void set_exact(SearchNode& node, int margin) const;
  // Takes its value and what is proved from its children.
  void update(SearchNode& node) const;

 private:
  void set_value(SearchNode& node, Value value) const;
  void link(SearchNode& node);

  Arena<SearchNode> nodes_;
  Arena<Edge> edges_;
  std::vector<SearchNode*> buckets_;  // A power of two, or none.
  float outcome_scale_ = 1;
  float margin_scale_ = 0;
  float optimism_ = 0;
  bool cuts_off_ = false;  // As alpha-beta does: a move that is not open needs no exact value.
};

}  // namespace boxilies
