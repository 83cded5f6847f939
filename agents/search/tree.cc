#include "agents/search/tree.h"

#include <algorithm>
#include <cmath>

namespace boxilies {

void Tree::reset(const Game& game, const SearchSettings& settings) {
  nodes_.assign(1, {});
  moves_end_ = 0;
  outcome_scale_ = 1 / (1 + settings.margin_weight);
  margin_scale_ =
      settings.margin_weight * outcome_scale_ / std::sqrt(static_cast<float>(game.length()));
  logit_scale_ = 1 / settings.prior_temperature;
  optimism_ = settings.optimism;
}

float Tree::mixed_value(const Node& node) const {
  const float first = utility(node.first_value);
  if (node.tried == 0) return first;
  float priors = 0;
  float weighted = 0;
  for (const Edge& edge : tried_edges(node)) {
    priors += edge.prior;
    weighted += edge.prior * utility(edge);
  }
  const auto visits = static_cast<float>(node.visits);
  return (first + (visits - 1) * weighted / priors) / visits;
}

Query Tree::list_moves(int index, const Game& game, const State& state) {
  const std::size_t room = moves_end_ + padded(most_placements(state));
  if (room > moves_.size()) {
    moves_.resize(room);
    edges_.resize(room);
    for (std::vector<float>* const list : {&logits_, &priors_, &ranks_}) list->resize(room);
  }
  Node& node = nodes_[index];
  node.first_move = moves_end_;
  node.moves = write_distinct_placements(game, state, &moves_[moves_end_]);
  moves_end_ += padded(node.moves);
  return {&state, moves(node), std::span(logits_).subspan(node.first_move, node.moves), {}, &game};
}

void Tree::expand(int index) {
  const Node& node = nodes_[index];
  float* const logits = &logits_[node.first_move];
  ops_.softmax(logits, node.moves, logit_scale_, &priors_[node.first_move]);
  std::copy_n(logits, padded(node.moves), &ranks_[node.first_move]);
  rank_untried(index);
}

void Tree::set_root_value(Value value) {
  Node& node = nodes_[kRoot];
  node.first_value = node.value = value;
  node.utility = utility(value);
  node.backup_weight = backup_weight_of(node.utility);
}

void Tree::add_node(int parent, Value value, bool exact) {
  Node& node = nodes_[parent];
  Edge& edge = edges_[node.first_move + node.tried++];
  edge.child = static_cast<int>(nodes_.size());
  ranks_[node.first_move + edge.move] = -INFINITY;
  rank_untried(parent);
  nodes_.push_back({value, value, utility(value), backup_weight_of(utility(value)), exact});
}

void Tree::rank_untried(int index) {
  const Node& node = nodes_[index];
  if (node.tried == node.moves) return;
  const int move = ops_.largest(&ranks_[node.first_move], node.moves);
  const int at = node.first_move + move;
  edges_[node.first_move + node.tried] = {move, kNone, logits_[at], priors_[at], ranks_[at]};
}

void Tree::update(int index) {
  Node& node = nodes_[index];
  ++node.visits;
  // The mean over all visits. The evaluator's own value weighs as one visit to a move of the node's
  // value so far.
  float weights = 1 / node.backup_weight;
  Value sum = {weights * node.first_value.outcome, weights * node.first_value.margin};
  bool is_open = node.tried < node.moves;
  const Node* proved = nullptr;
  for (const Edge& edge : tried_edges(node)) {
    const Node& child = nodes_[edge.child];
    is_open |= !child.exact;
    if (child.exact && (proved == nullptr || child.value.margin < proved->value.margin)) {
      proved = &child;
    }
    sum.outcome -= weight(edge) * child.value.outcome;
    sum.margin -= weight(edge) * child.value.margin;
    weights += weight(edge);
  }
  node.exact = !is_open;
  node.value = {sum.outcome / weights, sum.margin / weights};
  if (proved != nullptr && (node.exact || -proved->utility > utility(node.value))) {
    node.value = -proved->value;
  }
  node.utility = utility(node.value);
  node.backup_weight = backup_weight_of(node.utility);
}

}  // namespace boxilies
