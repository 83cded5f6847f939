#include "agents/evaluation/checkpoints.h"

#include <algorithm>
#include <string>
#include <utility>

#include "agents/players/baselines.h"

namespace boxilies {

Comparison compare_checkpoints(const Game& game, std::span<const Entrant> checkpoints,
                               int positions, const MatchOptions& matches, const Work& work) {
  Comparison result = {.first_ply = first_solvable_ply(game)};
  Exam exam(game, random_positions(game, result.first_ply, positions, work));
  std::vector<Entrant> entrants(checkpoints.begin(), checkpoints.end());
  entrants.push_back({"random", [&] { return make_random_player(game); }});
  result.tournament = play_tournament(game, entrants, matches, work);

  const auto merit = [&](int index) {
    const Marks& marks = result.marks[index];
    return std::pair(
        result.first_ply == 0 ? marks.keeps_win.value : result.tournament.elo[index].value,
        -marks.margin_lost.value);
  };
  for (int index = 0; index < std::ssize(checkpoints); ++index) {
    result.marks.push_back(exam.grade(checkpoints[index].factory, 0, work).overall);
    if (merit(index) >= merit(result.best)) result.best = index;
  }
  return result;
}

}  // namespace boxilies
