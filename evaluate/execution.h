#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "agents/player.h"
#include "agents/solver/solver.h"

namespace boxilies {

// How an evaluation runs. Its result depends on the seed, and never on the threads.
struct ExecutionOptions {
  std::uint64_t seed = 0;
  int threads = 1;  // With one, everything runs on the caller's.
  CancelCheck check_cancelled = never_cancelled;
  // After each task, on its thread: the share that is done of the stage at hand.
  std::function<void(double)> progress;
};

// Runs numbered tasks. `thread` is below execution.threads, and the caller's is 0.
void run_tasks(const ExecutionOptions& execution, int tasks,
               const std::function<void(int task, int thread)>& task);

// One for each thread, made on that thread when it first asks.
template <typename T>
class PerThread {
 public:
  PerThread(const ExecutionOptions& execution, std::function<std::unique_ptr<T>()> make)
      : make_(std::move(make)), made_(execution.threads) {}

  T& operator[](int thread) {
    if (!made_[thread]) made_[thread] = make_();
    return *made_[thread];
  }

 private:
  std::function<std::unique_ptr<T>()> make_;
  std::vector<std::unique_ptr<T>> made_;
};

// Each thread has one, for the game at hand. They share `memory_bytes`.
class SolversOfThreads {
 public:
  // Each may start further threads, to `sharing` in all, for a large position.
  explicit SolversOfThreads(int threads, std::size_t memory_bytes = kDefaultSolverBytes,
                            int sharing = 1)
      : solvers_(threads), bytes_each_(memory_bytes / threads), sharing_(sharing) {}

  Solver& of(int thread, const Game& game);

 private:
  std::vector<std::optional<Solver>> solvers_;
  std::size_t bytes_each_;
  int sharing_;
};

}  // namespace boxilies
