#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "agents/search/leaf_batch.h"
#include "env/base/cancel.h"
#include "env/base/mutex.h"
#include "env/base/run_threads.h"

namespace boxilies {

// Searches one position at a time, as fast as it can: with several leaves at once, and on several
// threads. They share the graph under one lock, which none holds while it evaluates or solves.
class ParallelSearch {
 public:
  // The rule must be PUCT without noise.
  ParallelSearch(Game game, const SearchSettings& settings, const EvaluatorFactory& evaluators,
                 LogitOps ops = simd_logit_ops(), int threads = 1, RunThreads run_threads = {});

  // The ended search. With `seconds`, it goes on from the last one, and ends early once its move is
  // decided.
  Search& run(const State& state, std::uint64_t seed, std::optional<double> seconds,
              const CancelCheck& check_cancelled = never_cancelled);

 private:
  struct Worker {
    std::unique_ptr<Evaluator> evaluator;
    LeafBatch leaves;
    std::optional<Solver> solver;
  };

  void work(Worker& worker, const CancelCheck& check_cancelled);
  void search_with(Worker& worker, std::unique_lock<Mutex>& lock,
                   const CancelCheck& check_cancelled);
  bool is_time_to_answer();

  Game game_;
  SearchSettings settings_;
  RunThreads run_threads_;
  std::vector<Worker> workers_;
  bool has_ended_ = false;  // Without an exception.
  std::optional<double> seconds_;
  Stopwatch stopwatch_;

  std::atomic<bool> is_ending_ = false;  // Once a thread has left, no other's solver need finish.

  Mutex mutex_;
  Condition resumed_;
  Search search_;
  int evaluating_ = 0;  // Threads.
  bool has_failed_ = false;
  int kept_visits_ = 0;
  int next_look_ = 0;  // At so many simulations.
};

}  // namespace boxilies
