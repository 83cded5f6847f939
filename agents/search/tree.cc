#include "agents/search/tree.h"

#include <algorithm>
#include <cmath>

namespace boxilies {
namespace {

// No prior is smaller than e to this power, so sums of priors can be divided by.
constexpr float kLeastLogit = -30;

}  // namespace

void Tree::reset(const Game& game, const SearchSettings& settings) {
  nodes_.clear();
  edges_.clear();
  outcome_scale_ = 1 / (1 + settings.margin_weight);
  margin_scale_ =
      settings.margin_weight * outcome_scale_ / std::sqrt(static_cast<float>(game.length()));
  logit_scale_ = 1 / settings.prior_temperature;
}

float Tree::untried_utility(const Node& node) const {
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

void Tree::add_node(int parent, Value value, bool exact) {
  if (parent != kNone) {
    edges(nodes_[parent])[nodes_[parent].tried++].child = static_cast<int>(nodes_.size());
    rank_untried(parent);
  }
  nodes_.push_back({value, value, utility(value), exact});
}

void Tree::expand(int index, std::span<const Placement> moves, std::span<const float> logits) {
  Node& node = nodes_[index];
  node.first_edge = static_cast<int>(edges_.size());
  node.edges = static_cast<int>(moves.size());
  edges_.resize(edges_.size() + moves.size());
  const std::span<Edge> added = edges(node);

  const float largest = std::ranges::max(logits);
  float total = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const float logit = std::max(kLeastLogit, logit_scale_ * (logits[i] - largest));
    added[i] = {moves[i].move, kNone, logit, std::exp(logit)};
    total += added[i].prior;
  }
  const float log_total = std::log(total);
  const float share = 1 / total;
  for (Edge& edge : added) {
    edge.prior *= share;
    edge.logit -= log_total;
    edge.rank = edge.logit;
  }
  rank_untried(index);
}

void Tree::rank_untried(int index) {
  const std::span<Edge> untried = edges(nodes_[index]).subspan(nodes_[index].tried);
  if (untried.empty()) return;
  std::size_t best = 0;
  float highest = untried[0].rank;
  for (std::size_t i = 1; i < untried.size(); ++i) {
    best = untried[i].rank > highest ? i : best;
    highest = std::max(highest, untried[i].rank);
  }
  std::swap(untried[0], untried[best]);
}

void Tree::update(int index) {
  Node& node = nodes_[index];
  ++node.visits;
  // The mean over all visits, leaving out those of proved moves: of these only the best can matter.
  Value sum = node.first_value;
  float visits = 1;
  const Node* proved = nullptr;
  for (const Edge& edge : tried_edges(node)) {
    const Node& child = nodes_[edge.child];
    if (child.exact) {
      if (proved == nullptr || child.value.margin < proved->value.margin) proved = &child;
      continue;
    }
    const auto weight = static_cast<float>(child.visits);
    sum.outcome -= weight * child.value.outcome;
    sum.margin -= weight * child.value.margin;
    visits += weight;
  }
  node.exact = node.tried == node.edges && visits == 1;
  node.value = {sum.outcome / visits, sum.margin / visits};
  if (proved != nullptr && (node.exact || -proved->utility > utility(node.value))) {
    node.value = -proved->value;
  }
  node.utility = utility(node.value);
}

}  // namespace boxilies
