#include "agents/search/search.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <tuple>
#include <utility>

namespace boxilies {
namespace {

// How far a near-equal move may fall short: about 5% of a win, or a seventh of the prior.
constexpr float kNearUtility = 0.1F;
constexpr float kNearLogit = 2;

// False for NaN too. The outcome may be off by a little rounding.
bool is_plausible(Value value) {
  return std::abs(value.outcome) < 1.01F && std::abs(value.margin) <= 1000;
}

}  // namespace

Search::Search(const Game& game, const SearchSettings& settings, LogitOps ops)
    : game_(&game),
      settings_(settings),
      rule_(settings.selection == Selection::kGumbel ? make_gumbel_rule(settings)
                                                     : make_puct_rule(settings)),
      tree_(ops) {}

void Search::start(const State& state, std::uint64_t seed) {
  tree_.reset(*game_, settings_);
  random_ = Random(seed);
  awaited_ = Awaited::kRoot;
  root_state_ = state;
  path_.clear();
}

bool Search::next(Query& query) {
  if (awaited_ == Awaited::kRoot) {
    query = tree_.list_moves(Tree::kRoot, *game_, root_state_);
    return true;
  }
  while (true) {
    if (path_.empty()) {
      if (simulations() >= settings_.simulations || tree_.root().exact) return false;
      state_ = root_state_;
      path_.push_back(Tree::kRoot);
    }
    const Tree::Node& node = tree_.node(path_.back());
    if (node.moves == 0) {
      awaited_ = Awaited::kPriors;
      query = tree_.list_moves(path_.back(), *game_, state_);
      return true;
    }
    const int move =
        path_.size() == 1 ? rule_->select_at_root(tree_) : rule_->select_below_root(tree_, node);
    if (move == Tree::kNone) return false;

    const Tree::Edge& edge = tree_.edges(node)[move];
    play(*game_, state_, tree_.moves(node)[edge.move].move);
    if (edge.child != Tree::kNone) {
      path_.push_back(edge.child);
    } else if (state_.is_over()) {
      add_leaf(Value::exact(margin(*game_, state_)), true);
    } else if (count(state_.empty) == 1) {
      add_leaf(Value::exact(margin_after_last_move(*game_, state_)), true);
    } else {
      awaited_ = Awaited::kValue;
      query = {.state = &state_, .game = game_};
      return true;
    }
  }
}

void Search::resume(const Query& answered) {
  if (!is_plausible(answered.value)) {
    throw EvaluatorError(
        "the evaluator gave a value that is not from -1 to 1, or a margin that is "
        "not from -1000 to 1000");
  }
  if (awaited_ == Awaited::kValue) {
    add_leaf(answered.value, false);
  } else if (awaited_ == Awaited::kPriors) {
    tree_.expand(path_.back());
  } else {
    tree_.set_root_value(answered.value);
    tree_.expand(Tree::kRoot);
    rule_->begin(tree_, random_);
    awaited_ = Awaited::kValue;
  }
}

void Search::add_leaf(Value value, bool exact) {
  tree_.add_node(path_.back(), value, exact);
  for (; !path_.empty(); path_.pop_back()) tree_.update(path_.back());
}

void Search::run(const State& state, std::uint64_t seed, Evaluator& evaluator,
                 const std::function<bool()>& goes_on) {
  start(state, seed);
  for (Query query; next(query);) {
    evaluator.evaluate({&query, 1});
    resume(query);
    if (!goes_on()) break;
  }
}

Choice Search::choice(float temperature) {
  const Tree::Node& root = tree_.root();
  if (root.tried == 0) {
    const int move = temperature > 0 ? likely_move(temperature) : tree_.edges(root)[0].move;
    return {moves()[move].move, root.value};
  }
  const Tree::Edge& best = tree_.edges(root)[rule_->choose(tree_, random_)];
  const Tree::Edge& edge = temperature > 0 ? near_equal_of(best, temperature) : best;
  return {moves()[edge.move].move, -tree_.node(edge.child).value};
}

// With Gumbel noise, the largest score is a draw from the softmax of the scores.
const Tree::Edge& Search::near_equal_of(const Tree::Edge& best, float temperature) {
  const Tree::Edge* drawn = &best;
  float highest = -INFINITY;
  // A proved result is traded only for another one.
  const bool is_proved = tree_.is_exact(best);
  for (const Tree::Edge& edge : tree_.tried_edges(tree_.root())) {
    if (tree_.utility(edge) < tree_.utility(best) - (is_proved ? 0 : kNearUtility)) continue;
    if (is_proved && !tree_.is_exact(edge)) continue;
    const float visits = is_proved ? 1 : static_cast<float>(tree_.visits(edge));
    const float score = std::log(visits) + temperature * random_.gumbel();
    if (score > highest) std::tie(drawn, highest) = std::pair(&edge, score);
  }
  return *drawn;
}

int Search::likely_move(float temperature) {
  const std::span<const float> logits = tree_.logits(tree_.root());
  const float top = std::ranges::max(logits);
  int drawn = 0;
  float highest = -INFINITY;
  for (int move = 0; move < std::ssize(logits); ++move) {
    const float logit = (logits[move] - top) * settings_.prior_temperature;
    if (logit < -kNearLogit) continue;
    const float score = logit + temperature * random_.gumbel();
    if (score > highest) std::tie(drawn, highest) = std::pair(move, score);
  }
  return drawn;
}

Value Search::value(std::span<const float> improved) const {
  const Tree::Node& root = tree_.root();
  if (root.tried == 0 || root.exact) return root.value;
  Value sum;
  float weights = 0;
  for (const Tree::Edge& edge : tree_.tried_edges(root)) {
    sum.outcome -= improved[edge.move] * tree_.node(edge.child).value.outcome;
    sum.margin -= improved[edge.move] * tree_.node(edge.child).value.margin;
    weights += improved[edge.move];
  }
  return weights > 0 ? Value{sum.outcome / weights, sum.margin / weights} : root.value;
}

std::span<const float> Search::policy() {
  const Tree::Node& root = tree_.root();
  if (root.tried == 0) return tree_.priors(root);
  policy_.resize(padded(root.moves));
  rule_->write_policy(tree_, policy_.data());
  return std::span(policy_).first(root.moves);
}

// What the evaluator's own policy loses against the improved one, and how far off its value was.
float Search::surprise(std::span<const float> improved) const {
  const Tree::Node& root = tree_.root();
  if (root.tried == 0) return 0;
  const float first = tree_.utility(root.first_value);
  float utility = first;
  float own_utility = 0;
  float own_weight = FLT_MIN;
  for (const Tree::Edge& edge : tree_.tried_edges(root)) {
    utility += improved[edge.move] * (tree_.utility(edge) - first);
    const float weight = std::exp(edge.logit * settings_.prior_temperature);
    own_utility += weight * tree_.utility(edge);
    own_weight += weight;
  }
  return 2 * std::max(0.0F, utility - own_utility / own_weight) + std::abs(utility - first) / 2;
}

SearchBatch::SearchBatch(Game game, const SearchSettings& settings, LogitOps ops)
    : game_(std::move(game)), settings_(settings), ops_(ops) {}

std::span<Search> SearchBatch::run(std::span<const State> states,
                                   std::span<const std::uint64_t> seeds, Evaluator& evaluator,
                                   const CancelCheck& check_cancelled,
                                   std::span<const Game* const> games) {
  while (searches_.size() < states.size()) searches_.emplace_back(game_, settings_, ops_);
  running_.clear();
  for (std::size_t i = 0; i < states.size(); ++i) {
    searches_[i].set_game(games.empty() ? game_ : *games[i]);
    searches_[i].start(states[i], seeds[i]);
    running_.push_back(&searches_[i]);
  }
  queries_.resize(states.size());
  while (true) {
    std::size_t asking = 0;
    for (Search* const search : running_) {
      if (search->next(queries_[asking])) running_[asking++] = search;
    }
    if (asking == 0) return std::span(searches_).first(states.size());
    check_cancelled();
    running_.resize(asking);
    evaluator.evaluate(std::span(queries_).first(asking));
    for (std::size_t i = 0; i < asking; ++i) running_[i]->resume(queries_[i]);
  }
}

}  // namespace boxilies
