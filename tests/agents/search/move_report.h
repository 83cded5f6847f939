#pragma once

#include <optional>
#include <vector>

#include "agents/search/leaf_batch.h"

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

inline Search searched(const Game& game, const State& state, const SearchSettings& settings,
                       Evaluator& evaluator, std::uint64_t seed = 0) {
  Search search(game, settings);
  search.start(state, seed);
  Solver solver(game);
  LeafBatch leaves(simd_logit_ops());
  while (leaves.size() < settings.leaves) leaves.add(search);
  for (; leaves.gather(); leaves.resume()) leaves.evaluate(evaluator, &solver);
  return search;
}

inline std::vector<MoveReport> report_of(auto&& search) {
  const Root root = search.root();
  const std::span<const float> improved = search.policy();
  std::vector<MoveReport> reports(root.moves.size());
  for (int i = 0; i < root.moves.size(); ++i) {
    reports[i] = {root.moves.moves()[i].move, root.moves.priors()[i], improved[i]};
  }
  for (auto taken = root.moves.taken().begin(); const Edge& edge : root.node.tried_edges()) {
    MoveReport& report = reports[taken++->move];
    report.visits = edge.visits;
    report.value = edge.value();
    report.exact = edge.is_exact();
  }
  return reports;
}

}  // namespace boxilies
