#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <functional>
#include "agents/evaluator.h"
#include "agents/player.h"
#include "agents/search/selection_rule.h"
#include "env/base/cancel.h"

namespace boxilies {

// One tree search. It never calls an evaluator: it hands out a question and resumes with the
// answer.
//
//   search.start(state, seed);
//   for (Query query; search.next(query);) {
//     evaluator.evaluate({&query, 1});
//     search.resume(query);
//   }
//
// A position is asked about twice: for its value when it is first reached, and for its priors if it
// is reached again. Most never are, and their moves are never listed.
class Search {
 public:
  // `game` must outlive the search.
  Search(const Game& game, const SearchSettings& settings, LogitOps ops = simd_logit_ops());

  // For the next start().
  void set_game(const Game& game) { game_ = &game; }
  // `state` must be unfinished.
  void start(const State& state, std::uint64_t seed);
  // False once the search has ended. The query points into this object.
  bool next(Query& query);
  // Throws EvaluatorError.
  void resume(const Query& answered);

  // All of the above, for as long as `goes_on` says so.
  void run(const State& state, std::uint64_t seed, Evaluator& evaluator,
           const std::function<bool()>& goes_on);

  // These may be called after any resume(), so a search can be cut short.
  int simulations() const { return tree_.root().visits - 1; }
  // With a temperature T, it draws from the moves that are nearly as good as the best, in
  // proportion to their visits ^ (1 / T). Without simulations, priors stand in for visits.
  Choice choice(float temperature = 0);
  const Tree& tree() const { return tree_; }
  // The root's moves, and the improved policy over them. It is valid until the next call.
  std::span<const Placement> moves() const { return tree_.moves(tree_.root()); }
  std::span<const float> policy();
  // What the improved policy gets, among the moves that were tried. It takes the policy().
  Value value(std::span<const float> improved) const;
  // How much the search changed the evaluator's mind, from 0 up. It takes the policy().
  float surprise(std::span<const float> improved) const;

 private:
  enum class Awaited : std::uint8_t { kRoot, kPriors, kValue };

  void add_leaf(Value value, bool exact);
  const Tree::Edge& near_equal_of(const Tree::Edge& best, float temperature);
  int likely_move(float temperature);

  const Game* game_;
  SearchSettings settings_;
  std::unique_ptr<SelectionRule> rule_;
  Tree tree_;
  Random random_;
  Awaited awaited_ = Awaited::kRoot;
  State root_state_;
  State state_;            // Where the running simulation stands,
  std::vector<int> path_;  // and the nodes on its way. Empty between simulations.
  std::vector<float> policy_;
};

// Runs many searches side by side on one thread: it gathers a question from each and evaluates
// them at once. Each search ends just as it would alone.
class SearchBatch {
 public:
  SearchBatch(Game game, const SearchSettings& settings, LogitOps ops = simd_logit_ops());
  // Its searches point at its game.
  SearchBatch(const SearchBatch&) = delete;
  SearchBatch& operator=(const SearchBatch&) = delete;

  // One ended search for each unfinished state, valid until the next call. With `games`, each state
  // is of its own.
  std::span<Search> run(std::span<const State> states, std::span<const std::uint64_t> seeds,
                        Evaluator& evaluator, const CancelCheck& check_cancelled = never_cancelled,
                        std::span<const Game* const> games = {});

 private:
  Game game_;
  SearchSettings settings_;
  LogitOps ops_;
  std::vector<Search> searches_;
  std::vector<Search*> running_;
  std::vector<Query> queries_;
};

}  // namespace boxilies
