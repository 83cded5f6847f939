#include <algorithm>
#include <cfloat>
#include <cmath>
#include <tuple>
#include <utility>

#include "agents/search/search.h"

namespace boxilies {
namespace {

// How far a near-equal move may fall short: about 5% of a win, or a seventh of the prior.
constexpr float kNearUtility = 0.1F;
constexpr float kNearLogit = 2;

}  // namespace

Choice Search::choice(float temperature) {
  if (root_->visits == 1 && !root_->exact) {
    return {temperature > 0 ? likely_move(temperature) : root_->edges()[0].move, root_->value,
            false, simulations_};
  }
  const Edge& best = root_->edges()[rule_->choose(root(), random_)];
  const Edge& edge = temperature > 0 ? near_equal_of(best, temperature) : best;
  const bool is_proved = root_->exact && edge.is_exact() && edge.value() == root_->value;
  return {edge.move, edge.value(), is_proved, simulations_};
}

// The power undoes the temperature of the priors, which has spread the visits.
Choice Search::weighed_choice(float temperature) {
  Choice made = choice(temperature);
  const std::span<const Edge> edges = root_->tried > 0 ? root_->tried_edges() : root_->edges();
  const auto chosen = std::ranges::find(edges, made.move, &Edge::move);
  if (chosen == edges.end()) return made;
  const auto share_of = [&](const Edge& edge) {
    if (root_->tried == 0) return std::exp(edge.logit - chosen->logit);
    if (chosen->is_exact()) {
      return edge.is_exact() && edge.utility() == chosen->utility() ? 1.0F : 0.0F;
    }
    if (&edge == &*chosen) return 1.0F;
    return root_->is_open(edge) ? edge.weight() / std::max(chosen->weight(), FLT_MIN) : 0.0F;
  };
  for (const Edge& edge : edges) {
    made.weighed.push_back(
        {edge.move, std::pow(std::min(1.0F, share_of(edge)), settings_.prior_temperature)});
    if (root_->tried > 0) made.weighed.back().outcome = edge.value().outcome;
  }
  return made;
}

bool Search::is_decided(double visits_left) {
  if (!has_moves_ || root_->visits == 1) return false;
  const Edge& best = root_->edges()[rule_->choose(root(), random_)];
  if (root_->moves == 1) return true;
  if (best.is_exact()) return best.value().margin > 0;
  // A move would have to be as good as the best to get those visits, and then they weigh as much.
  return visits_left < best.visits &&
         std::ranges::all_of(
             root_->tried_edges(),
             [&](const Edge& edge) {
               const float each = std::max(edge.child->backup_weight, best.child->backup_weight);
               return &edge == &best || (edge.visits + visits_left) * each < best.weight();
             });
}

// With Gumbel noise, the largest score is a draw from the softmax of the scores.
const Edge& Search::near_equal_of(const Edge& best, float temperature) {
  const Edge* drawn = &best;
  float highest = -INFINITY;
  // A proved result is traded only for another one.
  const bool is_proved = best.is_exact();
  for (const Edge& edge : root_->tried_edges()) {
    if (edge.utility() < best.utility() - (is_proved ? 0 : kNearUtility)) continue;
    if (is_proved && !edge.is_exact()) continue;
    const float visits = is_proved ? 1 : static_cast<float>(edge.visits);
    const float score = std::log(visits) + temperature * random_.gumbel();
    if (score > highest) std::tie(drawn, highest) = std::pair(&edge, score);
  }
  return *drawn;
}

Move Search::likely_move(float temperature) {
  const std::span<const float> logits = moves_.logits();
  const float top = std::ranges::max(logits);
  int drawn = 0;
  float highest = -INFINITY;
  for (int move = 0; move < std::ssize(logits); ++move) {
    const float logit = (logits[move] - top) * settings_.prior_temperature;
    if (logit < -kNearLogit) continue;
    const float score = logit + temperature * random_.gumbel();
    if (score > highest) std::tie(drawn, highest) = std::pair(move, score);
  }
  return moves_.moves()[drawn].move;
}

std::span<const float> Search::policy() {
  if (root_->tried == 0) return moves_.priors();
  policy_.resize(padded(moves_.size()));
  rule_->write_policy(root(), policy_.data());
  return std::span(policy_).first(moves_.size());
}

Value Search::value(std::span<const float> improved) const {
  if (root_->tried == 0 || root_->exact) return root_->value;
  Value sum;
  float weights = 0;
  for (auto taken = moves_.taken().begin(); const Edge& edge : root_->tried_edges()) {
    const float weight = improved[taken++->move];
    sum.outcome += weight * edge.value().outcome;
    sum.margin += weight * edge.value().margin;
    weights += weight;
  }
  return weights > 0 ? Value{sum.outcome / weights, sum.margin / weights} : root_->value;
}

// What the evaluator's own policy loses against the improved one, and how far off its value was.
float Search::surprise(std::span<const float> improved) const {
  if (root_->tried == 0) return 0;
  const float first = graph_.utility(root_->first_value);
  float utility = first;
  float own_utility = 0;
  float own_weight = FLT_MIN;
  for (auto taken = moves_.taken().begin(); const Edge& edge : root_->tried_edges()) {
    utility += improved[taken++->move] * (edge.utility() - first);
    const float weight = std::exp(edge.logit * settings_.prior_temperature);
    own_utility += weight * edge.utility();
    own_weight += weight;
  }
  return 2 * std::max(0.0F, utility - own_utility / own_weight) + std::abs(utility - first) / 2;
}

}  // namespace boxilies
