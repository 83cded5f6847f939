#include "agents/evaluation/checkpoints.h"

#include <algorithm>
#include <string>
#include <utility>

#include "agents/baselines.h"

namespace boxilies {

std::vector<Entrant> checkpoints_of(const std::filesystem::path& run, const Game& game,
                                    const PlayerOptions& options) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(run / "checkpoints", unreadable)) {
    const std::string stem = entry.path().stem().string();
    const bool numbered = stem.find_first_not_of("0123456789") == std::string::npos;
    if (numbered && entry.path().extension() == ".safetensors") paths.push_back(entry.path());
  }
  if (paths.empty()) {
    throw InputError("'" + run.string() + "' is not a run folder with checkpoints/");
  }
  std::ranges::sort(paths, {},
                    [](const std::string& path) { return std::pair(path.size(), path); });
  std::vector<Entrant> checkpoints;
  checkpoints.reserve(paths.size());
  for (const std::string& path : paths) {
    checkpoints.push_back({path, named_player(path, game, options)});
  }
  return checkpoints;
}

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
