#include "agents/search/search_graph.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace boxilies {

void SearchGraph::reset(const Game& game, const SearchSettings& settings) {
  nodes_.clear();
  edges_.clear();
  buckets_.clear();
  outcome_scale_ = 1 / (1 + settings.margin_weight);
  margin_scale_ =
      settings.margin_weight * outcome_scale_ / std::sqrt(static_cast<float>(game.length()));
  optimism_ = settings.optimism;
  // Gumbel search's policy comes from the moves' values, so a bound on one is not enough.
  cuts_off_ = settings.selection == Selection::kPuct;
}

std::size_t SearchGraph::bytes() const { return bytes_of(nodes_.size(), edges_.size()); }

// There are three buckets for each node while they double.
std::size_t SearchGraph::bytes_of(std::size_t nodes, std::size_t edges) {
  return nodes * (sizeof(SearchNode) + 3 * sizeof(void*)) + edges * sizeof(Edge);
}

float SearchGraph::mixed_value(const SearchNode& node) const {
  PriorMean tried;
  for (const Edge& edge : node.tried_edges()) tried.add(edge);
  return mixed_value(node, tried);
}

float SearchGraph::mixed_value(const SearchNode& node, PriorMean tried) const {
  const float first = utility(node.first_value);
  if (node.tried == 0) return first;
  const auto visits = static_cast<float>(node.visits);
  return (first + (visits - 1) * tried.weighted / tried.priors) / visits;
}

void SearchGraph::share(SearchNode& node, std::uint64_t key) {
  constexpr std::size_t kFewestBuckets = 256;
  if (nodes_.size() > buckets_.size()) {
    std::vector<SearchNode*> old(std::max(kFewestBuckets, 2 * buckets_.size()));
    old.swap(buckets_);
    for (SearchNode* next : old) {
      while (next != nullptr) link(*std::exchange(next, next->next_in_bucket));
    }
  }
  node.key = key;
  link(node);
}

void SearchGraph::link(SearchNode& node) {
  node.next_in_bucket = std::exchange(buckets_[node.key & (buckets_.size() - 1)], &node);
}

SearchNode* SearchGraph::find(std::uint64_t key) const {
  SearchNode* node = buckets_.empty() ? nullptr : buckets_[key & (buckets_.size() - 1)];
  while (node != nullptr && node->key != key) node = node->next_in_bucket;
  return node;
}

void SearchGraph::add_edges(SearchNode& node, std::span<const Edge> edges) {
  Edge* const all = edges_.allocate(node.stored + edges.size());
  std::ranges::copy(edges, std::ranges::copy(node.edges(), all).out);
  node.first_edge = all;
  node.stored += edges.size();
}

void SearchGraph::set_first_value(SearchNode& node, Value value) const {
  node.first_value = value;
  node.visits = std::max(node.visits, 1);
  set_value(node, value);
}

void SearchGraph::set_exact(SearchNode& node, int margin) const {
  node.exact = true;
  node.proved_margin = static_cast<std::int8_t>(margin);
  set_first_value(node, Value::exact(margin));
}

// A position is as good for the player who moved there as it is bad for the one to move.
void SearchGraph::set_value(SearchNode& node, Value value) const {
  node.value = value;
  node.utility = utility(value);
  node.backup_weight = optimism_ == 0 ? 1 : std::exp(-optimism_ * node.utility);
}

void SearchGraph::update(SearchNode& node) const {
  if (node.exact) return;
  // The mean over all visits. The evaluator's own value weighs as one visit to a move of the node's
  // value so far.
  float weights = 1 / node.backup_weight;
  Value sum = {weights * node.first_value.outcome, weights * node.first_value.margin};
  for (const Edge& edge : node.tried_edges()) {
    const SearchNode& child = *edge.child;
    if (child.exact && -child.proved_margin > node.proved_margin) {
      node.proved_margin = static_cast<std::int8_t>(-child.proved_margin);
    }
    sum.outcome -= edge.weight() * child.value.outcome;
    sum.margin -= edge.weight() * child.value.margin;
    weights += edge.weight();
  }
  Value value = {sum.outcome / weights, sum.margin / weights};
  if (node.proved_margin != SearchNode::kNothingProved) {
    const auto is_open = [&](const Edge& edge) {
      return cuts_off_ ? node.is_open(edge) : !edge.is_exact();
    };
    node.exact = node.tried == node.moves && std::ranges::none_of(node.edges(), is_open);
    const Value proved = -Value::exact(-node.proved_margin);
    if (node.exact || utility(proved) > utility(value)) value = proved;
  }
  set_value(node, value);
}

}  // namespace boxilies
