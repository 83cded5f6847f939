#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace boxilies {

inline constexpr int kMaxThreads = 1024;

// The cores that this process may use.
int available_cores();

// Runs numbered tasks on `threads` threads, of which the caller's is one.
class ThreadPool {
 public:
  // `thread` is from 0 to threads() - 1, for indexing what each thread owns. The caller is 0.
  using Task = std::function<void(int task, int thread)>;

  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Task 0 runs on the caller's thread and the others on whichever is free, in rising order. After
  // an exception no new task starts, and it is thrown here once the running ones have ended.
  void run(int tasks, const Task& task);

 private:
  void serve(int thread);
  void work(int task, int thread);
  void shut_down();

  bool fits_cores_;  // Whether each thread can have a core of its own.
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const Task* task_ = nullptr;
  int tasks_ = 0;
  int callers_core_ = -1;
  std::atomic<int> next_ = 0;
  std::atomic<std::uint64_t> round_ = 0;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> closing_ = false;
  std::exception_ptr error_;
};

}  // namespace boxilies
