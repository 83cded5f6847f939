#pragma once

#include <memory>

#include "agents/search/settings.h"
#include "agents/search/tree.h"
#include "env/base/random.h"

namespace boxilies {

// Says where a tree grows and what to make of it. Results are indices among a node's edges. A
// rule selects a tried move that is not yet exact, or the best untried one.
class SelectionRule {
 public:
  virtual ~SelectionRule() = default;

  // Once the root is expanded. It may change the root's priors and ranks.
  virtual void begin(Tree& tree, Random& random) = 0;
  // Tree::kNone ends the search early.
  virtual int select_at_root(const Tree& tree) = 0;
  virtual int select_below_root(const Tree& tree, const Tree::Node& node) const = 0;

  // The move to play, once at least one has been tried.
  virtual int choose(const Tree& tree, Random& random) const = 0;
  // The policy to learn, one probability for each of the root's moves. `out` has room for
  // padded(moves).
  virtual void write_policy(const Tree& tree, float* out) const = 0;
};

// Danihelka et al., "Policy improvement by planning with Gumbel" (2022).
std::unique_ptr<SelectionRule> make_gumbel_rule(const SearchSettings& settings);
// AlphaZero's.
std::unique_ptr<SelectionRule> make_puct_rule(const SearchSettings& settings);

}  // namespace boxilies
