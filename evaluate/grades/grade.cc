#include "evaluate/grades/grade.h"

#include <utility>

#include "agents/players/any_game.h"
#include "agents/players/baselines.h"
#include "evaluate/grades/positions.h"
#include "evaluate/truth/solutions.h"

namespace boxilies {

Grade grade_player(const Games& games, const PlayerFactory& player, const GradeOptions& options,
                   const ExecutionOptions& execution) {
  const auto [lines, first_ply] = random_positions(games, options.positions, execution);
  Grade grade = {first_ply, TestSet(games, lines).grade(player, options.mistakes, execution)};
  try {
    grade.own_games =
        TestSet(games, own_positions(games, player, options.positions, execution).lines)
            .grade(player, options.mistakes, execution);
  } catch (const SolverStopped&) {
    if (grade.first_ply == 0) throw;
  }
  return grade;
}

TestResult grade_on(const Games& games, const std::vector<Line>& positions,
                    const PlayerFactory& player, int mistakes, const ExecutionOptions& execution) {
  std::vector<Line> lines = positions;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    check_within_reach(*lines[i].game, lines[i].state, "state " + std::to_string(i));
    if (games.is_one()) lines[i].game = nullptr;
  }
  return TestSet(games, lines).grade(player, mistakes, execution, true);
}

JointGrade grade_together(const Games& games, std::span<const Entrant> players, int positions,
                          const ExecutionOptions& execution) {
  const auto [lines, first_ply] = random_positions(games, positions, execution);
  JointGrade grade = {.first_ply = first_ply};
  TestSet test_set(games, lines);
  for (const auto& [name, factory] : players) {
    grade.names.push_back(name);
    grade.results.push_back(test_set.grade(factory, 0, execution));
  }
  return grade;
}

Comparison compare_checkpoints(const Games& games, std::span<const Entrant> checkpoints,
                               int positions, const MatchOptions& matches,
                               const ExecutionOptions& execution) {
  const JointGrade grade = grade_together(games, checkpoints, positions, execution);
  Comparison result = {.first_ply = grade.first_ply};
  std::vector<Entrant> entrants(checkpoints.begin(), checkpoints.end());
  entrants.push_back({"random", player_over(games, random_player)});
  Tournament& tournament = result.tournament = play_tournament(games, entrants, matches, execution);
  // They all but sweep `random`, which says next to nothing of their differences.
  const int rated = static_cast<int>(checkpoints.size());
  std::vector<Pairing> among_them = tournament.pairings;
  std::erase_if(among_them, [&](const Pairing& pairing) { return pairing.opponent == rated; });
  const int played = tournament.elo[rated - 1].samples;
  tournament.anchor = rated - 1;
  tournament.elo = fit_elo(rated, among_them, tournament.anchor);
  tournament.elo.back().samples = played;

  const auto merit = [&](int index) {
    const Metrics& metrics = result.metrics[index];
    return std::pair(
        result.first_ply == 0 ? metrics.keeps_win.value : result.tournament.elo[index].value,
        -metrics.margin_lost.value);
  };
  for (int index = 0; index < std::ssize(checkpoints); ++index) {
    result.metrics.push_back(grade.results[index].overall);
    if (merit(index) >= merit(result.best)) result.best = index;
  }
  return result;
}

}  // namespace boxilies
