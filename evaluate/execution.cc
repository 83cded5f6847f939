#include "evaluate/execution.h"

#include <algorithm>
#include <atomic>

#include "agents/io/names.h"
#include "env/system/thread_pool.h"

namespace boxilies {

void run_tasks(const ExecutionOptions& execution, int tasks,
               const std::function<void(int task, int thread)>& task) {
  if (tasks == 0) return;
  std::atomic<int> done = 0;
  ThreadPool(std::min(execution.threads, tasks))
      .run_checked(
          tasks,
          [&](int number, int thread) {
            execution.check_cancelled();
            task(number, thread);
            if (execution.progress) execution.progress(1.0 * ++done / tasks);
          },
          execution.check_cancelled);
}

Solver& SolversOfThreads::of(int thread, const Game& game) {
  std::optional<Solver>& solver = solvers_[thread];
  if (!solver || solver->game().key() != game.key()) {
    solver.emplace(game, bytes_each_, sharing_, run_on_new_threads);
  }
  return *solver;
}

}  // namespace boxilies
