#pragma once

#include <memory>

#include "agents/search/move_list.h"
#include "agents/search/search_graph.h"
#include "agents/search/settings.h"
#include "env/base/random.h"

namespace boxilies {

// What a rule sees of a search.
struct Root {
  const SearchGraph& graph;
  const SearchNode& node;
  const MoveList& moves;
};

// Says where a graph grows and what to make of it. Results are indices among a node's edges. A
// rule selects a tried move that is not yet exact, or the untried edge.
class SelectionRule {
 public:
  // Nothing is to be selected, at least until the simulations under way have ended.
  static constexpr int kNone = -1;

  virtual ~SelectionRule() = default;

  // Before the root gets its edges. It may change their priors and ranks.
  virtual void begin(MoveList& moves, Random& random) = 0;
  virtual int select_at_root(const Root& root) = 0;
  virtual int select_below_root(const SearchGraph& graph, const SearchNode& node) const = 0;

  // The move to play, once at least one has been tried.
  virtual int choose(const Root& root, Random& random) const = 0;
  // The policy to learn, one probability for each of the root's moves. `out` has room for
  // padded(moves).
  virtual void write_policy(const Root& root, float* out) const = 0;
};

// Danihelka et al., "Policy improvement by planning with Gumbel" (2022).
std::unique_ptr<SelectionRule> make_gumbel_rule(const SearchSettings& settings);
// AlphaZero's.
std::unique_ptr<SelectionRule> make_puct_rule(const SearchSettings& settings);

}  // namespace boxilies
