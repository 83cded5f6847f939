#include "evaluate/design/census.h"

#include <mutex>
#include <vector>

#include "env/game/notation.h"
#include "env/system/file_lock.h"
#include "env/system/output.h"
#include "evaluate/design/census_file.h"
#include "evaluate/design/experiment.h"

namespace boxilies {
namespace {

void solve_missing_sets(const OfficialSets& sets, CensusRows& rows,
                        const std::filesystem::path& path, const CensusOptions& options,
                        const ExecutionOptions& execution) {
  std::vector<int> missing;
  for (int set = 0; set < sets.size(); ++set) {
    if (!rows.contains(set)) missing.push_back(set);
  }
  const Deadline deadline(options.seconds);

  std::mutex mutex;
  try {
    run_tasks(execution, static_cast<int>(missing.size()), [&](int task, int /*thread*/) {
      if (deadline.seconds_left() <= 0) throw SolverStopped();
      const Game game = sets.game_with(missing[task]);
      Solver solver(game, kDefaultSolverBytes / execution.threads);
      solver.limit({.check_cancelled = deadline.check(execution)});
      const Solution solution = solver.solve(game.start());
      if (!solution.margin.is_exact()) throw SolverStopped();
      const CensusRow row = {solution.margin.lower, format_move(game, *solution.best)};
      const std::lock_guard lock(mutex);
      append_file(path, census_line(sets, missing[task], row));
      rows[missing[task]] = row;
      if (options.progress) options.progress(static_cast<int>(rows.size()), sets.size());
    });
  } catch (const SolverStopped&) {
    return;
  }
}

}  // namespace

Census take_census(const Game& game, const std::filesystem::path& path,
                   const CensusOptions& options, const ExecutionOptions& execution) {
  const OfficialSets sets(game);
  if (first_solvable_ply(sets.game_with(0), kSmallGameEffort) > 0) {
    throw InputError("this board is beyond the solver, so its sets can't all be solved");
  }
  CensusRows rows = read_census(sets, path);
  Census census = {.sets = sets.size(), .resumed = static_cast<int>(rows.size())};
  if (census.resumed < census.sets) {
    const auto claim = claim_file(path, "census");
    rows = read_census(sets, path);
    const auto write = [&] {
      const auto is_own = [&](const auto& file) { return is_unedited_census(sets, rows, file); };
      put_file(path, census_text(sets, rows), is_own, InTheWay::set_aside(options.notice));
    };
    write();
    solve_missing_sets(sets, rows, path, options, execution);
    write();  // Threads finish their rows in any order.
  }
  census.solved = static_cast<int>(rows.size());
  for (const auto& [set, row] : rows) {
    Census::Group& group = census.by_margin[row.margin];
    if (group.sets++ == 0) group.example = sets.hand(set);
  }
  return census;
}

}  // namespace boxilies
