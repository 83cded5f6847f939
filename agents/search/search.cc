#include "agents/search/search.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

// A smaller search, as in self-play, meets too few positions twice to pay for their keys.
constexpr int kLeastSimulationsToShare = 64;
// Below the root, a small search seldom tries more than three moves of a position.
constexpr int kFewestEdges = 4;
constexpr int kMostVisits = 1 << 30;
constexpr int kMostEmptiesToWeigh = 12;

// With `auto`, a position is solved once the simulations spent on it have cost as much.
std::uint16_t visits_before_solving(const Game& game, const State& state, int endgame) {
  const int empties = count(state.empty);
  if (endgame != kAutoEndgame) return empties <= endgame ? 0 : SearchNode::kNeverSolved;
  if (empties > kMostEmptiesToWeigh) return SearchNode::kNeverSolved;
  return static_cast<std::uint16_t>(std::min<double>(
      solving_seconds(game, state) / kSecondsPerSimulation, SearchNode::kNeverSolved));
}

}  // namespace

Search::Search(const Game& game, const SearchSettings& settings, LogitOps ops)
    : game_(&game),
      settings_(settings),
      rule_(settings.selection == Selection::kGumbel ? make_gumbel_rule(settings)
                                                     : make_puct_rule(settings)),
      moves_(ops) {}

void Search::start(const State& state, std::uint64_t seed) {
  graph_.reset(*game_, settings_);
  begin(graph_.add_node(), state, seed);
}

// What can no longer be reached stays too, until room runs short.
void Search::restart(const State& state, std::uint64_t seed) {
  const std::uint64_t key = position_key(*game_, state);
  const bool is_useful = state.ply >= state_.ply && graph_.bytes() < settings_.memory_bytes / 2;
  SearchNode* const known = is_useful ? graph_.find(key) : nullptr;
  if (known == nullptr) {
    start(state, seed);
    graph_.share(*root_, key);
    return;
  }
  // The solver may have given its margin, and no move. If its moves prove it, they will again.
  known->exact = false;
  known->proved_margin = SearchNode::kNothingProved;
  known->solved_after = SearchNode::kNeverSolved;
  begin(*known, state, seed);
}

void Search::begin(SearchNode& root, const State& state, std::uint64_t seed) {
  root_ = &root;
  state_ = state;
  has_moves_ = is_stopped_ = false;
  simulations_ = 0;
  random_ = Random(seed);
}

bool Search::is_over() const {
  return has_moves_ && (simulations_ >= settings_.simulations || root_->exact || is_stopped_ ||
                        graph_.bytes() >= settings_.memory_bytes || root_->visits >= kMostVisits);
}

bool Search::advance(Simulation& simulation) {
  while (!is_over()) {
    if (simulation.path_.empty()) {
      simulation.game_ = game_;
      simulation.state_ = state_;
      simulation.path_.push_back({root_});
    }
    Walk result = Walk::kGoesOn;
    while (result == Walk::kGoesOn && !simulation.path_.empty()) result = walk(simulation);
    if (result != Walk::kGoesOn) return result == Walk::kAsks;
  }
  for (auto& path = simulation.path_; !path.empty(); path.pop_back()) {
    if (path.size() > 1) --path.back().node->virtual_losses;
  }
  return false;
}

Search::Walk Search::walk(Simulation& simulation) {
  SearchNode& node = *simulation.path_.back().node;
  if (!has_moves_) return node.awaits_answer ? Walk::kWaits : ask(simulation, Question::kRoot);
  if (node.exact) return back_up(simulation);
  if (node.is_blocked()) return Walk::kWaits;

  const bool is_root = &node == root_;
  if (is_root) {
    if (node.needs_edges()) graph_.add_edges(node, moves_.take_best(edges_to_add(node)));
  } else if (!node.awaits_answer) {
    if (node.solved_after != SearchNode::kNeverSolved && node.visits >= node.solved_after) {
      return ask(simulation, Question::kProof);
    }
    if (node.needs_edges()) return ask(simulation, Question::kMoves);
  }
  const int edge = is_root ? rule_->select_at_root(root()) : rule_->select_below_root(graph_, node);
  if (edge != SelectionRule::kNone) return follow(simulation, edge);
  // Its last open moves may have been proved by way of other positions.
  graph_.update(node);
  return node.exact ? back_up(simulation) : Walk::kWaits;
}

Search::Walk Search::follow(Simulation& simulation, int index) {
  SearchNode& parent = *simulation.path_.back().node;
  Edge& edge = parent.first_edge[index];
  State& state = simulation.state_;
  play(*game_, state, edge.move);
  bool is_new = false;
  if (edge.child == nullptr) {
    ++parent.tried;
    const bool is_shared =
        settings_.simulations >= kLeastSimulationsToShare && count(state.empty) > 1;
    const std::uint64_t key = is_shared ? position_key(*game_, state) : 0;
    edge.child = is_shared ? graph_.find(key) : nullptr;
    is_new = edge.child == nullptr;
    if (is_new) {
      edge.child = &graph_.add_node();
      edge.child->utility = -parent.utility;  // Until it has its own.
      if (is_shared) graph_.share(*edge.child, key);
    }
  }
  simulation.path_.back().edge = index;
  simulation.path_.push_back({edge.child});
  ++edge.child->virtual_losses;
  if (is_new) return enter_new(simulation, *edge.child);
  // Other lines have searched the position more than this one asks for, so its value will do.
  const bool lags = edge.visits + edge.child->virtual_losses <= edge.child->visits;
  return lags ? back_up(simulation) : Walk::kGoesOn;
}

Search::Walk Search::enter_new(Simulation& simulation, SearchNode& node) {
  ++simulations_;
  const State& state = simulation.state_;
  if (count(state.empty) <= 1) {
    graph_.set_exact(
        node, state.is_over() ? margin(*game_, state) : margin_after_last_move(*game_, state));
    return back_up(simulation);
  }
  node.solved_after = visits_before_solving(*game_, state, settings_.endgame);
  return ask(simulation, node.solved_after == 0 ? Question::kEnding : Question::kValue);
}

Search::Walk Search::ask(Simulation& simulation, Question question) const {
  SearchNode& node = *simulation.path_.back().node;
  node.awaits_answer = true;
  simulation.question_ = question;
  simulation.prior_temperature_ = settings_.prior_temperature;
  simulation.stored_ = node.edges();
  simulation.wanted_edges_ = edges_to_add(node);
  return Walk::kAsks;
}

// Each time costs an evaluation, so the edges grow fourfold.
int Search::edges_to_add(const SearchNode& node) const {
  if (node.stored > 0) return 3 * node.stored;
  const bool is_small = settings_.simulations < kLeastSimulationsToShare && &node != root_;
  return is_small ? kFewestEdges : 2 * kFewestEdges;
}

void Search::resume(Simulation& simulation) {
  SearchNode& node = *simulation.path_.back().node;
  node.awaits_answer = false;
  if (simulation.solved_margin_) {
    graph_.set_exact(node, *simulation.solved_margin_);
    back_up(simulation);
    return;
  }
  switch (simulation.question_) {
    case Question::kEnding:
      node.solved_after = SearchNode::kNeverSolved;
      [[fallthrough]];
    case Question::kValue:
      graph_.set_first_value(node, simulation.value_);
      back_up(simulation);
      break;
    case Question::kProof:
      node.solved_after = SearchNode::kNeverSolved;
      break;
    case Question::kMoves:
      node.moves = simulation.moves_.size();
      graph_.add_edges(node, simulation.new_edges_);
      break;
    case Question::kRoot:
      std::swap(moves_, simulation.moves_);
      has_moves_ = true;
      node.moves = moves_.size();
      graph_.set_first_value(node, simulation.value_);
      rule_->begin(moves_, random_);
      if (node.tried > 0) graph_.update(node);
      if (node.needs_edges()) graph_.add_edges(node, moves_.take_best(edges_to_add(node)));
  }
}

Search::Walk Search::back_up(Simulation& simulation) const {
  std::vector<Simulation::Step>& path = simulation.path_;
  for (path.pop_back(); !path.empty(); path.pop_back()) {
    SearchNode& node = *path.back().node;
    Edge& edge = node.first_edge[path.back().edge];
    --edge.child->virtual_losses;
    ++edge.visits;
    ++node.visits;
    // The root has the most edges, and nothing depends on its mean.
    if (&node != root_ || edge.child->proved_margin != SearchNode::kNothingProved) {
      graph_.update(node);
    }
  }
  return Walk::kGoesOn;
}

}  // namespace boxilies
