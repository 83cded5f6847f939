#pragma once

#include <functional>
#include <memory>

#include "env/base/cancel.h"

namespace boxilies {

inline constexpr int kMaxThreads = 1024;

// The cores that this process may use, by its affinity and its cgroup's quota.
int available_cores();

// Calls start(), which starts `threads` threads, and says in a user's words if that fails.
void starting_threads(int threads, const std::function<void()>& start);

// Runs numbered tasks on `threads` threads, of which the caller's is one. In a forked child it
// starts its threads again.
class ThreadPool {
 public:
  // `thread` is from 0 to threads() - 1, for indexing what each thread owns. The caller is 0.
  using Task = std::function<void(int task, int thread)>;

  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return threads_; }

  // Task 0 runs on the caller's thread and the others on whichever is free, in rising order. After
  // an exception no new task starts, and it is thrown here once the running ones have ended.
  void run(int tasks, const Task& task) { run_checked(tasks, task, never_cancelled); }
  // The same, and the caller goes on checking while it waits for the others.
  void run_checked(int tasks, const Task& task, const CancelCheck& check_cancelled);

  // For a CancelCheck that only one thread can answer: throws Cancelled on a pool's own thread once
  // another of its tasks has thrown.
  static void check_siblings();

 private:
  class Workers;

  void drop_inherited_workers();

  int threads_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace boxilies
