#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "agents/player.h"
#include "agents/search/selection_rule.h"
#include "agents/search/simulation.h"

namespace boxilies {

// One search. It never calls an evaluator or a solver: each Simulation stops with a question, and
// goes on with the answer. Any number of them may be under way. LeafBatch does the asking.
//
// A position is asked about for its value when it is first reached, and for its moves if it is
// reached again. Most never are. Only the likeliest moves are stored, and once those have been
// tried it is asked for more.
class Search {
 public:
  // `game` must outlive the search.
  Search(const Game& game, const SearchSettings& settings, LogitOps ops = simd_logit_ops());

  // For the next start().
  void set_game(const Game& game) { game_ = &game; }
  // `state` must be unfinished.
  void start(const State& state, std::uint64_t seed);
  // The same, but if the last search met the position, what it found is kept. It must have ended,
  // and its rule be PUCT without noise.
  void restart(const State& state, std::uint64_t seed);
  // Leaves restart() nothing to keep.
  void forget() { graph_.reset(*game_, settings_); }

  // Walks on, or anew, until the simulation has a question. False if there is none to ask before
  // others are answered, or ever.
  bool advance(Simulation& simulation);
  // Takes the answer.
  void resume(Simulation& simulation);
  // Lets no simulation go further, but for the one that asks for the root's moves.
  void stop() { is_stopped_ = true; }
  bool is_over() const;

  // The rest need the root's moves. Simulations may be under way.

  int simulations() const { return simulations_; }
  // With a temperature T, it draws from the moves that are nearly as good as the best, in
  // proportion to their visits ^ (1 / T). Without simulations, priors stand in for visits.
  Choice choice(float temperature = 0);
  // The same with the moves that it weighed.
  Choice weighed_choice(float temperature);
  // Whether the move that PUCT would choose is the only one, or is proved to win, or leads by more
  // than so many visits.
  bool is_decided(double visits_left);
  Root root() const { return {graph_, *root_, moves_}; }
  // The improved policy over the root's moves. It is valid until the next call.
  std::span<const float> policy();
  // What the improved policy gets, among the moves that were tried. It takes the policy().
  Value value(std::span<const float> improved) const;
  // How much the search changed the evaluator's mind, from 0 up. It takes the policy().
  float surprise(std::span<const float> improved) const;

 private:
  using Question = Simulation::Question;
  enum class Walk : std::uint8_t { kGoesOn, kAsks, kWaits };

  void begin(SearchNode& root, const State& state, std::uint64_t seed);
  Walk walk(Simulation& simulation);
  Walk follow(Simulation& simulation, int index);
  Walk enter_new(Simulation& simulation, SearchNode& node);
  Walk ask(Simulation& simulation, Question question) const;
  Walk back_up(Simulation& simulation) const;
  int edges_to_add(const SearchNode& node) const;

  const Edge& near_equal_of(const Edge& best, float temperature);
  Move likely_move(float temperature);

  const Game* game_;
  SearchSettings settings_;
  std::unique_ptr<SelectionRule> rule_;
  SearchGraph graph_;
  SearchNode* root_ = nullptr;
  State state_;     // The root's.
  MoveList moves_;  // The root's, once has_moves_.
  bool has_moves_ = false;
  bool is_stopped_ = false;
  int simulations_ = 0;
  Random random_;
  std::vector<float> policy_;
};

}  // namespace boxilies
