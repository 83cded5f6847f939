#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "env/base/cancel.h"

namespace boxilies {

inline constexpr int kMaxThreads = 1024;

// The cores that this process may use, by its affinity and its cgroup's quota.
int available_cores();
// The CPU time that this thread has used.
double thread_seconds();

// Works on jobs, each a number of tasks. A thread that is free takes the next task of the most
// urgent job, so nothing is dealt out ahead and no job's end makes the others wait.
//
// One thread owns the pool, and is its thread 0. It starts the jobs, and works while it waits. In a
// forked child the pool starts its threads again.
class ThreadPool {
 public:
  // `thread` is from 0 to threads() - 1, for indexing what each thread owns.
  using Task = std::function<void(int task, int thread)>;
  enum class Priority : std::uint8_t { kUrgent, kSoon, kBulk };

  // CPU seconds.
  struct Cost {
    double all = 0;
    double longest = 0;  // Of one task. No number of threads ends the job sooner.
  };
  struct Job;
  using Handle = std::shared_ptr<Job>;

  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(seconds_in_tasks_.size()); }

  // A parallel loop: one job from start to end, with the least delay. Task 0 runs on the owner's
  // thread. After an exception no new task starts, and it is thrown here once the others have
  // ended.
  void run(int tasks, const Task& task) { run_checked(tasks, task, never_cancelled); }
  // The same, and the owner goes on checking while it waits for the others.
  void run_checked(int tasks, const Task& task, const CancelCheck& check_cancelled);
  // For a CancelCheck that only one thread can answer: throws Cancelled on a pool's own thread once
  // another task of its loop has thrown.
  static void check_siblings();

  // A job in the background. After an exception, no further task of that job starts.
  Handle start(Priority priority, int tasks, Task task);
  static bool is_done(const Handle& job);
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
  // The CPU seconds that the owner has spent in the tasks of background jobs.
  double owners_seconds() const { return seconds_in_tasks_[0]; }

 private:
  struct Workers;

  void start_workers();
  void stop_workers();
  void serve(int thread);
  // With many threads, urgent work must not wait for a long task to end, or soon all would idle.
  // With few, each does best to stay with what its cache holds.
  bool is_wide() const { return threads() > 8; }
  Handle next_job(std::optional<Priority> priority = std::nullopt) const;
  bool work(Job& job, int thread);
  bool work_at(Priority priority, int thread);
  void run_task(Job& job, int task, int thread);
  void close(Job& job, const std::exception_ptr& error = nullptr);
  void end_tasks(Job& job, int tasks);
  bool wait_briefly(const Job& job);

  std::vector<double> seconds_in_tasks_;  // By thread.
  bool fits_cores_;                       // Whether each thread can have a core of its own.
  Handle loop_;               // Every run() reuses it, so threads find it without a lock.
  std::vector<Handle> jobs_;  // Those not done: the most urgent first, then the oldest.
  std::atomic<std::uint64_t> loops_ = 0;  // So far.
  std::atomic<int> owners_core_ = -1;
  std::atomic<bool> has_urgent_tasks_ = false;  // Perhaps. It spares yield() the lock.
  std::atomic<bool> is_closing_ = false;
  std::unique_ptr<Workers> workers_;
};

}  // namespace boxilies
