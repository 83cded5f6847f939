#include "agents/evaluation/checkpoints.h"

#include <algorithm>
#include <string>
#include <utility>

#include "agents/players/baselines.h"

namespace boxilies {

Comparison compare_checkpoints(const Game& game, std::span<const Entrant> checkpoints,
                               int positions, const MatchOptions& matches,
                               const ExecutionOptions& execution) {
  Comparison result = {.first_ply = first_solvable_ply(game)};
  TestSet test_set(game, random_positions(game, result.first_ply, positions, execution));
  std::vector<Entrant> entrants(checkpoints.begin(), checkpoints.end());
  entrants.push_back({"random", [&] { return make_random_player(game); }});
  result.tournament = play_tournament(game, entrants, matches, execution);

  const auto merit = [&](int index) {
    const Metrics& metrics = result.metrics[index];
    return std::pair(
        result.first_ply == 0 ? metrics.keeps_win.value : result.tournament.elo[index].value,
        -metrics.margin_lost.value);
  };
  for (int index = 0; index < std::ssize(checkpoints); ++index) {
    result.metrics.push_back(test_set.grade(checkpoints[index].factory, 0, execution).overall);
    if (merit(index) >= merit(result.best)) result.best = index;
  }
  return result;
}

}  // namespace boxilies
