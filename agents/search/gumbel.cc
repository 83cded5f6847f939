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
  void begin(Tree& tree, Random& random) override {
    if (settings_.explores) {
      tree.ops().add_gumbel_noise(tree.root_ranks().data(), tree.root().moves,
                                  static_cast<std::uint32_t>(random()));
      tree.rank_untried(Tree::kRoot);
    }
    const int candidates = std::min(settings_.candidates, tree.root().moves);
    survivors_.resize(candidates);
    std::iota(survivors_.begin(), survivors_.end(), 0);
    phases_ = std::max(1, static_cast<int>(std::bit_width(candidates - 1U)));
    turn_ = 0;
    start_phase();
  }

  // Sequential halving: the survivors take turns, and after each phase the worse half leaves.
  int select_at_root(const Tree& tree) override {
    const std::span<const Tree::Edge> edges = tree.edges(tree.root());
    const auto is_open = [&](int move) {
      return move >= tree.root().tried || !tree.is_exact(edges[move]);
    };
    while (std::ranges::any_of(survivors_, is_open)) {
      if (turn_ == std::ssize(survivors_)) {
        turn_ = 0;
        if (--rounds_left_ == 0) halve(tree);
      } else if (const int move = survivors_[turn_++]; is_open(move)) {
        return move;
      }
    }
    return Tree::kNone;
  }

  // The move whose visits lag furthest behind the improved policy.
  int select_below_root(const Tree& tree, const Tree::Node& node) const override {
    if (node.tried == 0) return 0;
    const std::span<const Tree::Edge> edges = tree.edges(node);
    const float scale = sigma_scale(tree, node);
    // A proved move needs no visits, so the policy is over the others.
    const float untried = node.tried < node.moves ? scale * tree.mixed_value(node) : -INFINITY;
    float largest = node.tried < node.moves ? edges[node.tried].logit + untried : -INFINITY;
    float untried_prior = 1;
    float visits = 1;
    for (const Tree::Edge& edge : tree.tried_edges(node)) {
      untried_prior -= edge.prior;
      if (tree.is_exact(edge)) continue;
      largest = std::max(largest, edge.logit + scale * tree.utility(edge));
      visits += static_cast<float>(tree.visits(edge));
    }

    if (std::ssize(weights_) < node.tried) weights_.resize(node.tried);
    float total = 0;
    for (int move = 0; move < node.tried; ++move) {
      const Tree::Edge& edge = edges[move];
      if (tree.is_exact(edge)) continue;
      total += weights_[move] = std::exp(edge.logit + scale * tree.utility(edge) - largest);
    }
    int best = Tree::kNone;
    float best_lag = -INFINITY;
    if (node.tried < node.moves) {
      const Tree::Edge& next = edges[node.tried];
      const float weight = std::exp(next.logit + untried - largest);
      // Rounding can push the untried priors' sum out of its bounds.
      const auto left = static_cast<float>(node.moves - node.tried);
      total += weight * std::clamp(untried_prior / next.prior, 1.0F, left);
      best = node.tried;
      best_lag = weight / total;
    }
    for (int move = 0; move < node.tried; ++move) {
      if (tree.is_exact(edges[move])) continue;
      const float lag =
          weights_[move] / total - static_cast<float>(tree.visits(edges[move])) / visits;
      if (lag > best_lag) {
        best = move;
        best_lag = lag;
      }
    }
    return best;
  }

  // The best of the most visited survivors. A proved move is as sure as any of them.
  int choose(const Tree& tree, Random& /*random*/) const override {
    const std::span<const Tree::Edge> edges = tree.tried_edges(tree.root());
    const float scale = sigma_scale(tree, tree.root());
    int most_visits = 0;
    for (const int move : survivors_) {
      if (move >= std::ssize(edges) || tree.is_exact(edges[move])) continue;
      most_visits = std::max(most_visits, tree.visits(edges[move]));
    }
    int best = 0;
    float best_score = -INFINITY;
    for (int move = 0; move < std::ssize(edges); ++move) {
      const bool survived = std::ranges::find(survivors_, move) != survivors_.end();
      const bool sure =
          tree.is_exact(edges[move]) || (survived && tree.visits(edges[move]) == most_visits);
      const float score = edges[move].rank + scale * tree.utility(edges[move]);
      if (sure && score > best_score) {
        best = move;
        best_score = score;
      }
    }
    return best;
  }

  // softmax(logit + sigma), with no noise.
  void write_policy(const Tree& tree, float* out) const override {
    const Tree::Node& root = tree.root();
    const float scale = sigma_scale(tree, root);
    const float untried = tree.mixed_value(root);
    weights_.resize(padded(root.moves));
    std::ranges::copy(tree.logits(root), weights_.begin());
    for (const Tree::Edge& edge : tree.tried_edges(root)) {
      weights_[edge.move] += scale * (tree.utility(edge) - untried);
    }
    tree.ops().softmax(weights_.data(), root.moves, 1, out);
  }

 private:
  // The paper's sigma(Q) = (c_visit + most visits) * c_scale * Q, for Q from 0 to 1: half the range
  // of a utility.
  float sigma_scale(const Tree& tree, const Tree::Node& node) const {
    int most_visits = 0;
    for (const Tree::Edge& edge : tree.tried_edges(node)) {
      most_visits = std::max(most_visits, tree.visits(edge));
    }
    return static_cast<float>(kCVisit + most_visits) * settings_.c_scale / 2;
  }

  void halve(const Tree& tree) {
    const std::span<const Tree::Edge> edges = tree.edges(tree.root());
    const float scale = sigma_scale(tree, tree.root());
    std::ranges::sort(survivors_, {}, [&](int move) {
      return std::pair(-edges[move].rank - scale * tree.utility(edges[move]), move);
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
  int rounds_left_ = 0;  // In this phase.
  int turn_ = 0;         // In this round.
  mutable std::vector<float> weights_;
};

}  // namespace

std::unique_ptr<SelectionRule> make_gumbel_rule(const SearchSettings& settings) {
  return std::make_unique<GumbelRule>(settings);
}

}  // namespace boxilies
