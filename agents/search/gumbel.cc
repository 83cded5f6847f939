#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "agents/search/selection_rule.h"

namespace boxilies {
namespace {

// As in Danihelka et al. and in mctx.
constexpr int kCVisit = 50;

class GumbelRule final : public SelectionRule {
 public:
  explicit GumbelRule(const SearchSettings& settings) : settings_(settings) {}

  // The moves of highest gumbel + logit are a sample of the prior without replacement.
  void begin(MoveList& moves, Random& random) override {
    if (settings_.explores) {
      moves.ops().add_gumbel_noise(moves.ranks().data(), moves.size(),
                                   static_cast<std::uint32_t>(random()));
    }
    const int candidates = std::min(settings_.candidates, moves.size());
    survivors_.resize(candidates);
    std::iota(survivors_.begin(), survivors_.end(), 0);
    phases_ = std::max(1, static_cast<int>(std::bit_width(candidates - 1U)));
    turn_ = 0;
    turns_left_ = settings_.simulations;
    start_phase();
  }

  // Sequential halving: the survivors take turns, and after each phase the worse half leaves.
  int select_at_root(const Root& root) override {
    const std::span<const Edge> edges = root.node.edges();
    const auto is_open = [&](int move) {
      return move >= root.node.tried || !edges[move].is_exact();
    };
    const auto is_under_way = [&](int move) {
      return move < root.node.tried && edges[move].child->virtual_losses > 0;
    };
    // In a search that shares no position, the candidates' trees are apart. So with no more than a
    // leaf for each, it ends as with one.
    const bool is_one_by_one = settings_.leaves <= settings_.candidates;
    while (turns_left_ > 0 && std::ranges::any_of(survivors_, is_open)) {
      if (turn_ == std::ssize(survivors_)) {
        if (rounds_left_ == 1 && std::ranges::any_of(survivors_, is_under_way)) return kNone;
        turn_ = 0;
        if (--rounds_left_ == 0) halve(root);
      } else if (is_one_by_one && is_under_way(survivors_[turn_])) {
        return kNone;
      } else if (const int move = survivors_[turn_++]; is_open(move)) {
        --turns_left_;
        return move;
      }
    }
    return kNone;
  }

  // The move whose visits lag furthest behind the improved policy. Those under way count.
  int select_below_root(const SearchGraph& graph, const SearchNode& node) const override {
    if (node.tried == 0) return 0;
    const std::span<const Edge> edges = node.edges();
    const float scale = sigma_scale(node);
    const auto visits_of = [](const Edge& edge) {
      return static_cast<float>(edge.visits + edge.child->virtual_losses);
    };
    // A proved move needs no visits, so the policy is over the others.
    const float untried = node.has_untried_edge() ? scale * graph.mixed_value(node) : -INFINITY;
    float largest = node.has_untried_edge() ? edges[node.tried].logit + untried : -INFINITY;
    float untried_prior = 1;
    float visits = 1;
    for (const Edge& edge : node.tried_edges()) {
      untried_prior -= edge.prior;
      if (edge.is_exact()) continue;
      largest = std::max(largest, edge.logit + scale * edge.utility());
      visits += visits_of(edge);
    }

    if (std::ssize(weights_) < node.tried) weights_.resize(node.tried);
    float total = 0;
    for (int move = 0; move < node.tried; ++move) {
      const Edge& edge = edges[move];
      if (edge.is_exact()) continue;
      total += weights_[move] = std::exp(edge.logit + scale * edge.utility() - largest);
    }
    int best = kNone;
    float best_lag = -INFINITY;
    if (node.has_untried_edge()) {
      const Edge& next = edges[node.tried];
      const float weight = std::exp(next.logit + untried - largest);
      // Rounding can push the untried priors' sum out of its bounds.
      const auto left = static_cast<float>(node.moves - node.tried);
      total += weight * std::clamp(untried_prior / next.prior, 1.0F, left);
      best = node.tried;
      best_lag = weight / total;
    }
    for (int move = 0; move < node.tried; ++move) {
      if (edges[move].is_exact() || edges[move].child->is_blocked()) continue;
      const float lag = weights_[move] / total - visits_of(edges[move]) / visits;
      if (lag > best_lag) {
        best = move;
        best_lag = lag;
      }
    }
    return best;
  }

  // The best of the most visited survivors. A proved move is as sure as any of them.
  int choose(const Root& root, Random& /*random*/) const override {
    const std::span<const Edge> edges = root.node.tried_edges();
    const float scale = sigma_scale(root.node);
    int most_visits = 0;
    for (const int move : survivors_) {
      if (move >= std::ssize(edges) || edges[move].is_exact()) continue;
      most_visits = std::max(most_visits, edges[move].visits);
    }
    int best = 0;
    float best_score = -INFINITY;
    for (int move = 0; move < std::ssize(edges); ++move) {
      const Edge& edge = edges[move];
      const bool survived = std::ranges::find(survivors_, move) != survivors_.end();
      const bool sure = edge.is_exact() || (survived && edge.visits == most_visits);
      const float score = root.moves.taken()[move].rank + scale * edge.utility();
      if (sure && score > best_score) {
        best = move;
        best_score = score;
      }
    }
    return best;
  }

  // softmax(logit + sigma), with no noise.
  void write_policy(const Root& root, float* out) const override {
    const float scale = sigma_scale(root.node);
    const float untried = root.graph.mixed_value(root.node);
    weights_.resize(padded(root.moves.size()));
    std::ranges::copy(root.moves.logits(), weights_.begin());
    for (auto taken = root.moves.taken().begin(); const Edge& edge : root.node.tried_edges()) {
      weights_[taken++->move] += scale * (edge.utility() - untried);
    }
    root.moves.ops().softmax(weights_.data(), root.moves.size(), 1, out);
  }

 private:
  // The paper's sigma(Q) = (c_visit + most visits) * c_scale * Q, for Q from 0 to 1: half the range
  // of a utility.
  float sigma_scale(const SearchNode& node) const {
    int most_visits = 0;
    for (const Edge& edge : node.tried_edges()) most_visits = std::max(most_visits, edge.visits);
    return static_cast<float>(kCVisit + most_visits) * settings_.c_scale / 2;
  }

  void halve(const Root& root) {
    const std::span<const Edge> edges = root.node.edges();
    const float scale = sigma_scale(root.node);
    std::ranges::sort(survivors_, {}, [&](int move) {
      return std::pair(-root.moves.taken()[move].rank - scale * edges[move].utility(), move);
    });
    if (survivors_.size() > 2) survivors_.resize(std::max<std::size_t>(2, survivors_.size() / 2));
    start_phase();
  }

  void start_phase() {
    const int size = static_cast<int>(survivors_.size());
    rounds_left_ = std::max(1, settings_.simulations / (phases_ * size));
  }

  SearchSettings settings_;
  std::vector<int> survivors_;
  int phases_ = 1;
  int turns_left_ = 0;   // In all. The schedule is of visits, whether they add a position or not.
  int rounds_left_ = 0;  // In this phase.
  int turn_ = 0;         // In this round.
  mutable std::vector<float> weights_;
};

}  // namespace

std::unique_ptr<SelectionRule> make_gumbel_rule(const SearchSettings& settings) {
  return std::make_unique<GumbelRule>(settings);
}

}  // namespace boxilies
