#include "agents/evaluation/execution.h"

#include <algorithm>

#include "env/base/thread_pool.h"

namespace boxilies {

void run_tasks(const Work& work, int tasks, const std::function<void(int task, int thread)>& task) {
  if (tasks == 0) return;
  ThreadPool(std::min(work.threads, tasks)).run(tasks, [&](int number, int thread) {
    work.poll_on(thread);
    task(number, thread);
  });
}

PerThread<Solver> solvers_for(const Game& game, const Work& work) {
  return {work, [&game, bytes = kDefaultSolverBytes / work.threads] {
            return std::make_unique<Solver>(game, bytes);
          }};
}

}  // namespace boxilies
