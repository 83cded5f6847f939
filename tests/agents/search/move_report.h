#pragma once

#include <optional>
#include <vector>

#include "agents/search/search.h"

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

inline std::vector<MoveReport> report_of(auto&& search) {
  const Tree::Node& root = search.tree().root();
  const std::span<const float> improved = search.policy();
  std::vector<MoveReport> reports(root.moves);
  for (int i = 0; i < root.moves; ++i) {
    reports[i] = {search.moves()[i].move, search.tree().priors(root)[i], improved[i]};
  }
  for (const Tree::Edge& edge : search.tree().tried_edges(root)) {
    reports[edge.move].visits = search.tree().visits(edge);
    reports[edge.move].value = -search.tree().node(edge.child).value;
    reports[edge.move].exact = search.tree().is_exact(edge);
  }
  return reports;
}

}  // namespace boxilies
