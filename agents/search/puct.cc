#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "agents/search/selection_rule.h"

namespace boxilies {
namespace {

// How much worse than the move's mean a simulation under way is taken to be. The utilities of sound
// moves lie close together, so a whole loss would drive the others to poor ones.
constexpr float kVirtualLoss = 0.3F;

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

  void begin(MoveList& moves, Random& random) override {
    if (!settings_.explores) return;
    const std::span<float> priors = moves.priors();
    const std::span<float> ranks = moves.ranks();
    const int size = moves.size();
    // A Dirichlet variate is a softmax of such logarithms. The ranks hold them meanwhile.
    const float shape = settings_.noise_concentration / static_cast<float>(size);
    for (float& rank : ranks) rank = log_gamma_variate(shape, random);
    std::vector<float> noise(padded(size));
    moves.ops().softmax(ranks.data(), size, 1, noise.data());
    for (int move = 0; move < size; ++move) {
      ranks[move] = priors[move] = std::lerp(priors[move], noise[move], settings_.noise_share);
    }
  }

  int select_at_root(const Root& root) override { return select_below_root(root.graph, root.node); }

  // The largest Q + c_puct * prior * sqrt(N) / (1 + N(a)). A simulation that is under way counts as
  // a visit that went badly.
  int select_below_root(const SearchGraph& graph, const SearchNode& node) const override {
    const std::span<const Edge> edges = node.edges();
    const float exploration = settings_.c_puct * std::sqrt(static_cast<float>(node.visits));
    int best = kNone;
    float best_bound = -INFINITY;
    PriorMean tried;
    for (int move = 0; move < node.tried; ++move) {
      const Edge& edge = edges[move];
      tried.add(edge);
      const int under_way = edge.child->virtual_losses;
      const auto visits = static_cast<float>(edge.visits + under_way);
      float bound = edge.utility() + exploration * edge.prior / (1 + visits);
      if (bound <= best_bound || !node.is_open(edge) || edge.child->is_blocked()) continue;
      if (under_way > 0) bound -= kVirtualLoss * static_cast<float>(under_way) / visits;
      if (bound > best_bound) {
        best = move;
        best_bound = bound;
      }
    }
    if (!node.has_untried_edge()) return best;
    const float first_play_urgency = graph.mixed_value(node, tried);
    return first_play_urgency + exploration * edges[node.tried].prior >= best_bound ? node.tried
                                                                                    : best;
  }

  int choose(const Root& root, Random& random) const override {
    const std::vector<float> visits = earned_visits(root.node);
    const std::span<const Edge> edges = root.node.edges();
    const bool samples = settings_.explores && settings_.temperature > 0;
    int best = 0;
    std::pair<float, float> best_score = {-INFINITY, -INFINITY};
    for (int move = 0; move < root.node.tried; ++move) {
      if (visits[move] == 0) continue;
      // With Gumbel noise, the largest is a draw in proportion to visits ^ (1 / temperature).
      const float noise = samples ? random.gumbel() : 0;
      const std::pair score(std::log(visits[move]) + settings_.temperature * noise,
                            edges[move].utility());
      if (score > best_score) {
        best = move;
        best_score = score;
      }
    }
    return best;
  }

  void write_policy(const Root& root, float* out) const override {
    const std::vector<float> visits = earned_visits(root.node);
    float total = 0;
    for (const float earned : visits) total += earned;
    std::fill_n(out, root.moves.size(), 0.0F);
    for (std::size_t i = 0; i < visits.size(); ++i) {
      out[root.moves.taken()[i].move] = visits[i] / total;
    }
  }

 private:
  // A proved move gets no more visits, so counting them would wrong it. If the best proved moves
  // are as good as the most visited open one, they have earned all; if not, no proved move has any.
  static std::vector<float> earned_visits(const SearchNode& root) {
    const std::span<const Edge> edges = root.tried_edges();
    float proved = -INFINITY;
    std::pair<float, float> most_visited = {0, -INFINITY};
    for (const Edge& edge : edges) {
      if (edge.is_exact()) {
        proved = std::max(proved, edge.utility());
      } else if (root.is_open(edge) && edge.visits > 0) {
        most_visited = std::max(most_visited, {edge.weight(), edge.utility()});
      }
    }
    std::vector<float> visits(edges.size());
    for (std::size_t move = 0; move < edges.size(); ++move) {
      const Edge& edge = edges[move];
      if (proved >= most_visited.second) {
        visits[move] = edge.is_exact() && edge.utility() == proved ? 1 : 0;
      } else if (root.is_open(edge)) {
        visits[move] = edge.weight();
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
