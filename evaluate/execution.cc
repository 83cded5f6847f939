#include "evaluate/execution.h"

#include <algorithm>
#include <atomic>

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

PerThread<Solver> solvers_for(const Game& game, const ExecutionOptions& execution) {
  return {execution, [&game, bytes = kDefaultSolverBytes / execution.threads] {
            return std::make_unique<Solver>(game, bytes);
          }};
}

}  // namespace boxilies
