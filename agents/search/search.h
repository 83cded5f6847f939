#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "agents/evaluator.h"
#include "agents/player.h"
#include "agents/search/selection_rule.h"

namespace boxilies {

// What a search found out about one move. Moves that lead to the same future are listed once: see
// write_distinct_placements().
struct MoveReport {
  Move move;
  float prior = 0;
  float probability = 0;  // In the improved policy, which training learns.
  int visits = 0;
  std::optional<Value> value;  // For the player who makes it, if it was tried.
  bool exact = false;
};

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

  // `state` must be unfinished.
  void start(const State& state, std::uint64_t seed);
  // False once the search has ended. The query points into this object.
  bool next(Query& query);
  // Throws EvaluatorError.
  void resume(const Query& answered);

  // These may be called after any resume(), so a search can be cut short.
  int simulations() const { return tree_.root().visits - 1; }
  Choice choice();
  std::vector<MoveReport> report();
  // The root's moves, and the improved policy over them. It is valid until the next call.
  std::span<const Placement> moves() const { return tree_.moves(tree_.root()); }
  std::span<const float> policy();
  // How much the search changed the evaluator's mind, from 0 up. It takes the policy().
  float surprise(std::span<const float> improved) const;

 private:
  enum class Awaited : std::uint8_t { kRoot, kPriors, kValue };

  void add_leaf(Value value, bool exact);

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

}  // namespace boxilies
