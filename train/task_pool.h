#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "env/base/cancel.h"

namespace boxilies {

// The CPU time that this thread has used.
double thread_seconds();

// Works on several jobs at once, each a number of tasks. A thread that is free takes the next task
// of the most urgent job, so nothing is dealt out ahead and no job's end makes the others wait.
//
// One thread owns the pool, and is its thread 0. It starts the jobs, and works while it waits.
class TaskPool {
 public:
  using Task = std::function<void(int task, int thread)>;
  enum class Priority : std::uint8_t { kUrgent, kSoon, kBulk };

  // CPU seconds.
  struct Cost {
    double all = 0;
    double longest = 0;  // Of one task. No number of threads ends the job sooner.
  };
  struct Job;
  using Handle = std::shared_ptr<Job>;

  explicit TaskPool(int threads);

  int threads() const { return static_cast<int>(seconds_in_tasks_.size()); }

  // After an exception, no further task of that job starts.
  Handle start(Priority priority, int tasks, Task task);
  bool is_done(const Handle& job);
  // Waits for the job, and throws what it threw. It may be left running if `check_cancelled`
  // throws.
  Cost finish(const Handle& job, const CancelCheck& check_cancelled);
  // Starts no further task of any job, and waits for those that are running.
  void abandon_all();

  // Of a job that is done: throws what it threw, if that is a std::exception and no mere
  // cancelling.
  static void rethrow_failure(const Handle& job);

  // For a long task to call now and then: it lends its thread to urgent ones.
  void yield(int thread);
  // The CPU seconds that the owner has spent in tasks.
  double owners_seconds() const { return seconds_in_tasks_[0]; }

 private:
  // With many threads, urgent work must not wait for a long task to end, or soon all would idle.
  // With few, each does best to stay with what its cache holds.
  bool is_wide() const { return threads() > 8; }
  // The oldest that has tasks to start, or null.
  Handle next_job(Priority priority) const;
  void work(const Handle& job, int thread, std::unique_lock<std::mutex>& lock);
  void close(Job& job);
  void serve(int thread, const std::stop_token& stop);

  std::vector<double> seconds_in_tasks_;  // By thread.
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable ended_;
  std::vector<Handle> open_;          // With tasks still to start, the oldest first.
  std::atomic<int> urgent_jobs_ = 0;  // Among them.
  int running_ = 0;
  std::vector<std::jthread> workers_;  // Last, so that they end before the rest does.
};

}  // namespace boxilies
