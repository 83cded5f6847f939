#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "agents/search/selection_rule.h"

namespace boxilies {
namespace {

// The logarithm of a Gamma(shape) variate, by Marsaglia and Tsang's method for shape + 1 and a
// uniform factor. A small shape gives values too near zero for anything but their logarithm.
float log_gamma_variate(float shape, Random& random) {
  const float d = shape + 2.0F / 3;
  while (true) {
    const float radius = std::sqrt(-2 * std::log(random.uniform()));
    const float normal = radius * std::cos(2 * std::numbers::pi_v<float> * random.uniform());
    const float root = 1 + normal / std::sqrt(9 * d);
    const float v = root * root * root;
    if (v > 0 && std::log(random.uniform()) < normal * normal / 2 + d - d * v + d * std::log(v)) {
      return std::log(d * v) + std::log(random.uniform()) / shape;
    }
  }
}

class PuctRule final : public SelectionRule {
 public:
  explicit PuctRule(const SearchSettings& settings) : settings_(settings) {}

  void begin(Tree& tree, Random& random) override {
    if (!settings_.explores) return;
    const std::span<float> priors = tree.root_priors();
    const std::span<float> ranks = tree.root_ranks();
    const int size = tree.root().moves;
    // A Dirichlet variate is a softmax of such logarithms. The ranks hold them meanwhile.
    const float shape = settings_.noise_concentration / static_cast<float>(size);
    for (float& rank : ranks) rank = log_gamma_variate(shape, random);
    std::vector<float> noise(padded(size));
    tree.ops().softmax(ranks.data(), size, 1, noise.data());
    for (int move = 0; move < size; ++move) {
      ranks[move] = priors[move] = std::lerp(priors[move], noise[move], settings_.noise_share);
    }
    tree.rank_untried(Tree::kRoot);
  }

  int select_at_root(const Tree& tree) override { return select_below_root(tree, tree.root()); }

  // The largest Q + c_puct * prior * sqrt(N) / (1 + N(a)).
  int select_below_root(const Tree& tree, const Tree::Node& node) const override {
    const std::span<const Tree::Edge> edges = tree.edges(node);
    const float exploration = settings_.c_puct * std::sqrt(static_cast<float>(node.visits));
    int best = Tree::kNone;
    float best_bound = -INFINITY;
    if (node.tried < node.moves) {
      best = node.tried;
      const float first_play_urgency = tree.mixed_value(node);
      best_bound = first_play_urgency + exploration * edges[best].prior;
    }
    for (int move = 0; move < node.tried; ++move) {
      const Tree::Edge& edge = edges[move];
      if (tree.is_exact(edge)) continue;
      const float bound =
          tree.utility(edge) + exploration * edge.prior / static_cast<float>(1 + tree.visits(edge));
      if (bound > best_bound) {
        best = move;
        best_bound = bound;
      }
    }
    return best;
  }

  int choose(const Tree& tree, Random& random) const override {
    const std::vector<float> visits = earned_visits(tree);
    const std::span<const Tree::Edge> edges = tree.edges(tree.root());
    const bool samples = settings_.explores && settings_.temperature > 0;
    int best = 0;
    std::pair<float, float> best_score = {-INFINITY, -INFINITY};
    for (int move = 0; move < tree.root().tried; ++move) {
      if (visits[move] == 0) continue;
      // With Gumbel noise, the largest is a draw in proportion to visits ^ (1 / temperature).
      const float noise = samples ? random.gumbel() : 0;
      const std::pair score(std::log(visits[move]) + settings_.temperature * noise,
                            tree.utility(edges[move]));
      if (score > best_score) {
        best = move;
        best_score = score;
      }
    }
    return best;
  }

  void write_policy(const Tree& tree, float* out) const override {
    const std::vector<float> visits = earned_visits(tree);
    float total = 0;
    for (const float earned : visits) total += earned;
    std::fill_n(out, tree.root().moves, 0.0F);
    const std::span<const Tree::Edge> edges = tree.tried_edges(tree.root());
    for (std::size_t i = 0; i < edges.size(); ++i) out[edges[i].move] = visits[i] / total;
  }

 private:
  // A proved move gets no more visits, so counting them would wrong it. If the best proved moves
  // are as good as the most visited open one, they have earned all; if not, no proved move has any.
  static std::vector<float> earned_visits(const Tree& tree) {
    const std::span<const Tree::Edge> edges = tree.tried_edges(tree.root());
    float proved = -INFINITY;
    std::pair<float, float> most_visited = {0, -INFINITY};
    for (const Tree::Edge& edge : edges) {
      if (tree.is_exact(edge)) {
        proved = std::max(proved, tree.utility(edge));
      } else {
        most_visited = std::max(most_visited, {tree.weight(edge), tree.utility(edge)});
      }
    }
    std::vector<float> visits(edges.size());
    for (std::size_t move = 0; move < edges.size(); ++move) {
      const bool exact = tree.is_exact(edges[move]);
      if (proved >= most_visited.second) {
        visits[move] = exact && tree.utility(edges[move]) == proved ? 1 : 0;
      } else if (!exact) {
        visits[move] = tree.weight(edges[move]);
      }
    }
    return visits;
  }

  SearchSettings settings_;
};

}  // namespace

std::unique_ptr<SelectionRule> make_puct_rule(const SearchSettings& settings) {
  return std::make_unique<PuctRule>(settings);
}

}  // namespace boxilies
