#include "evaluate/truth/solutions.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace boxilies {

std::vector<Solution> solve_lines(std::span<const Line> lines, const SolveOptions& options,
                                  const ExecutionOptions& execution) {
  const Stopwatch stopwatch;
  std::atomic<bool> is_stopped = false;
  const CancelCheck check_stopped = [&] {
    try {
      if (!is_stopped) execution.check_cancelled();
    } catch (const Cancelled&) {
      is_stopped = true;
    }
    if (stopwatch.seconds() >= options.seconds) is_stopped = true;
  };
  const CancelCheck check_limits = [&] {
    check_stopped();
    if (is_stopped) throw SolverStopped();
  };

  // Threads do best with positions of their own, but a few large ones can't keep them all busy.
  const int size = static_cast<int>(lines.size());
  const int sharing = size < 2 * execution.threads ? execution.threads : 1;
  const ExecutionOptions tasks = {0, execution.threads / sharing, check_stopped,
                                  execution.progress};
  SolversOfThreads solvers(tasks.threads, options.memory_bytes, sharing);
  std::vector<Solution> solutions(size);
  run_tasks(tasks, size, [&](int task, int thread) {
    const Line& line = lines[task];
    if (is_stopped && !line.state.is_over()) {
      const int most = largest_margin(*line.game);
      solutions[task].margin = {-most, most};
      return;
    }
    Solver& solver = solvers.of(thread, *line.game);
    solver.limit({options.seconds_each, check_limits});
    solutions[task] = options.all_moves ? solver.solve_all(line.state) : solver.solve(line.state);
  });
  return solutions;
}

void refuse_as_beyond_solver(int empty, int within_reach, const std::string& name) {
  throw InputError(
      fmt::format("{} empty cells are beyond the solver here; {} would do", empty, within_reach),
      {name});
}

void check_within_reach(const Game& game, const State& state, const std::string& name) {
  Random random;
  State later = state;
  while (solving_seconds(game, later) > kSolverSeconds) {
    play(game, later, random_move(game, later, random));
  }
  if (later.ply > state.ply) refuse_as_beyond_solver(count(state.empty), count(later.empty), name);
}

}  // namespace boxilies
