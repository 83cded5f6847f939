#include "agents/search/search.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace boxilies {
namespace {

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
      query = {&state_};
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

Choice Search::choice() {
  const Tree::Node& root = tree_.root();
  const Tree::Edge& edge = tree_.edges(root)[root.tried > 0 ? rule_->choose(tree_, random_) : 0];
  return {moves()[edge.move].move, root.tried > 0 ? -tree_.node(edge.child).value : root.value};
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
                                   const CancelCheck& check_cancelled) {
  while (searches_.size() < states.size()) searches_.emplace_back(game_, settings_, ops_);
  running_.clear();
  for (std::size_t i = 0; i < states.size(); ++i) {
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
