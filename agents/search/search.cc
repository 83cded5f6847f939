#include "agents/search/search.h"

#include <cmath>

namespace boxilies {
namespace {

// False for NaN too. The outcome may be off by a little rounding.
bool is_plausible(Value value) {
  return std::abs(value.outcome) < 1.01F && std::abs(value.margin) <= 1000;
}

}  // namespace

Search::Search(const Game& game, const SearchSettings& settings)
    : game_(&game),
      settings_(settings),
      rule_(settings.selection == Selection::kGumbel ? make_gumbel_rule(settings)
                                                     : make_puct_rule(settings)) {}

void Search::start(const State& state, std::uint64_t seed) {
  tree_.reset(*game_, settings_);
  random_ = Random(seed);
  awaited_ = Awaited::kRoot;
  root_state_ = state_ = state;
  path_.clear();
}

bool Search::next(Query& query) {
  if (awaited_ == Awaited::kRoot) return ask_for_priors(query, Awaited::kRoot);
  while (true) {
    if (path_.empty()) {
      if (simulations() >= settings_.simulations || tree_.root().exact) return false;
      state_ = root_state_;
      path_.push_back(Tree::kRoot);
    }
    const Tree::Node& node = tree_.node(path_.back());
    if (node.edges == 0) return ask_for_priors(query, Awaited::kPriors);
    const int move =
        path_.size() == 1 ? rule_->select_at_root(tree_) : rule_->select_below_root(tree_, node);
    if (move == Tree::kNone) return false;

    const Tree::Edge& edge = tree_.edges(node)[move];
    play(*game_, state_, edge.move);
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

bool Search::ask_for_priors(Query& query, Awaited awaited) {
  awaited_ = awaited;
  moves_.clear();
  append_distinct_placements(*game_, state_, moves_);
  logits_.resize(moves_.size());
  query = {&state_, moves_, logits_};
  return true;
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
    tree_.expand(path_.back(), moves_, logits_);
  } else {
    tree_.add_node(Tree::kNone, answered.value, false);
    tree_.expand(Tree::kRoot, moves_, logits_);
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
  if (root.tried == 0) return {tree_.edges(root)[0].move, root.value};
  const Tree::Edge& edge = tree_.edges(root)[rule_->choose(tree_, random_)];
  return {edge.move, -tree_.node(edge.child).value};
}

float Search::surprise(std::span<const MoveReport> moves) const {
  float moved = 0;
  float utility = 0;
  const float first = tree_.utility(tree_.root().first_value);
  for (const MoveReport& move : moves) {
    moved += std::max(0.0F, move.probability - move.prior);
    utility += move.probability * (move.value ? tree_.utility(*move.value) : first);
  }
  return moved + std::abs(utility - first);
}

std::vector<MoveReport> Search::report() const {
  const Tree::Node& root = tree_.root();
  std::vector<float> policy(root.edges);
  if (root.tried > 0) rule_->write_policy(tree_, policy);
  std::vector<MoveReport> moves(root.edges);
  for (int move = 0; move < root.edges; ++move) {
    const Tree::Edge& edge = tree_.edges(root)[move];
    moves[move] = {edge.move, edge.prior, root.tried > 0 ? policy[move] : edge.prior};
    if (edge.child == Tree::kNone) continue;
    moves[move].visits = tree_.visits(edge);
    moves[move].value = -tree_.node(edge.child).value;
    moves[move].exact = tree_.is_exact(edge);
  }
  return moves;
}

}  // namespace boxilies
