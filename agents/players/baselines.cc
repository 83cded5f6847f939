#include "agents/players/baselines.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "env/game/placement.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

// Plays by a rule that keeps nothing between moves.
template <Move (*Rule)(const Game&, const State&, Random&)>
class RulePlayer final : public OneByOnePlayer {
 public:
  explicit RulePlayer(Game game) : game_(std::move(game)) {}

 private:
  Choice decide(const Line& line, Random& random) override {
    return {Rule(game_, line.state, random)};
  }

  Game game_;
};

Move greedy_move(const Game& game, const State& state, Random& random) {
  Move best;
  int most = -1;
  int ties = 0;
  for (const Move move : legal_moves(game, state)) {
    const int captures = count(captured_by(game, state, move));
    if (captures > most) ties = 0;
    most = std::max(most, captures);
    if (captures == most && random.below(++ties) == 0) best = move;
  }
  return best;
}

class RolloutPlayer final : public OneByOnePlayer {
 public:
  RolloutPlayer(Game game, int rollouts, PlayerOptions options)
      : game_(std::move(game)), rollouts_(rollouts), options_(std::move(options)) {}
  int largest_batch() const override { return options_.seconds ? 1 : INT_MAX; }

 private:
  struct Visited {
    Move move;
    int first_child = 0;
    int children = 0;
    int visits = 0;
    int score = 0;  // Wins minus losses, for the player who made `move`.
  };

  Choice decide(const Line& line, Random& random) override {
    tree_.assign(1, {.visits = 1});
    for (int rollout = 0; rollout < rollouts_; ++rollout) {
      simulate(0, line.state, random);
      if (options_.seconds && seconds_spent() > *options_.seconds) break;
      options_.solver_limits.check_cancelled();
    }
    const auto moves = std::span(tree_).subspan(1, tree_[0].children);
    return {std::ranges::max(moves, {}, [](const Visited& child) {
              return std::pair(child.visits, child.score);
            }).move};
  }

  // Returns 1, 0 or -1 for the player to move.
  int simulate(int node, State state, Random& random) {
    int result = 0;
    // The tree's array doubles, and is there twice meanwhile.
    const bool is_full =
        2 * tree_.size() * sizeof(Visited) > options_.memory_bytes - options_.ending_bytes();
    if (tree_[node].visits == 0 || state.is_over() || (is_full && tree_[node].children == 0)) {
      const int seat = state.seat();
      while (!state.is_over()) play(game_, state, random_move(game_, state, random));
      result = sign(margin_for(game_, state, seat));
    } else {
      if (tree_[node].children == 0) expand(node, state, random);
      const int child = select(tree_[node]);
      result = -simulate(child, after(game_, state, tree_[child].move), random);
    }
    ++tree_[node].visits;
    tree_[node].score -= result;
    return result;
  }

  // In random order, because the first untried move is always taken next.
  void expand(int node, const State& state, Random& random) {
    moves_.clear();
    append_distinct_placements(game_, state, moves_);
    tree_[node].first_child = static_cast<int>(tree_.size());
    tree_[node].children = static_cast<int>(moves_.size());
    for (int left = tree_[node].children; left > 0; --left) {
      tree_.push_back({std::exchange(moves_[random.below(left)], moves_[left - 1]).move});
    }
  }

  // UCB1, for results from -1 to 1.
  int select(const Visited& parent) const {
    const float exploration = 2 * std::log(static_cast<float>(parent.visits));
    int best = 0;
    float best_bound = -INFINITY;
    for (int child = parent.first_child; child < parent.first_child + parent.children; ++child) {
      if (tree_[child].visits == 0) return child;
      const auto visits = static_cast<float>(tree_[child].visits);
      const float bound =
          static_cast<float>(tree_[child].score) / visits + std::sqrt(exploration / visits);
      if (bound > best_bound) {
        best = child;
        best_bound = bound;
      }
    }
    return best;
  }

  Game game_;
  int rollouts_;
  PlayerOptions options_;
  std::vector<Visited> tree_;
  std::vector<Placement> moves_;
};

}  // namespace

PlayerFactory random_player(const Game& game) { return factory_of<RulePlayer<random_move>>(game); }
PlayerFactory greedy_player(const Game& game) { return factory_of<RulePlayer<greedy_move>>(game); }

PlayerFactory rollout_player(const Game& game, int rollouts, const PlayerOptions& options) {
  return factory_of<RolloutPlayer>(game, rollouts, options);
}

}  // namespace boxilies
