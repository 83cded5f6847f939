#include "env/system/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "env/system/cgroup.h"

#ifdef __linux__
#include <sched.h>
#endif

namespace boxilies {
namespace {

// Waking a thread takes as long as stepping thousands of games, so it sleeps only after a while.
template <typename Condition>
bool spin_until(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

// Between the program's start and this process.
int forks_so_far() {
  static std::atomic<int> forks = ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

// Of the pool that this thread belongs to.
thread_local const std::atomic<bool>* pool_has_failed = nullptr;

int current_core() {
#ifdef __linux__
  return sched_getcpu();
#else
  return -1;
#endif
}

// Linux may wake a thread on the core of its waker, and leave the two there beside an idle core.
void leave_core([[maybe_unused]] int core) {
#ifdef __linux__
  cpu_set_t allowed;
  if (core < 0 || core != current_core() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return;
  }
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) {
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
#endif
}

}  // namespace

int available_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  static const double quota = std::ceil(cgroup_limits().cores);
  cores = static_cast<int>(std::min<double>(cores, quota));
#endif
  return std::max(1, cores);
}

void starting_threads(int threads, const std::function<void()>& start) {
  try {
    start();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), std::to_string(threads) +
                                              " threads can't be started within this process's "
                                              "limits, so lower `threads`");
  }
}

class ThreadPool::Workers {
 public:
  explicit Workers(int threads) : fits_cores_(threads > 1 && threads <= available_cores()) {
    try {
      starting_threads(threads, [&] {
        for (int thread = 1; thread < threads; ++thread) {
          threads_.emplace_back([this, thread] { serve(thread); });
        }
      });
    } catch (...) {
      shut_down();
      throw;
    }
  }
  ~Workers() { shut_down(); }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  bool is_inherited() const { return forks_ != forks_so_far(); }

  void run(int tasks, const Task& task, const CancelCheck& check_cancelled) {
    constexpr std::chrono::milliseconds kLongestWait(20);
    {
      const std::scoped_lock lock(mutex_);
      task_ = &task;
      tasks_ = tasks;
      next_ = 1;
      has_failed_ = false;
      callers_core_ = current_core();
      busy_ = static_cast<int>(threads_.size());
      ++round_;
    }
    started_.notify_all();
    work(0, 0);
    for (const auto is_done = [&] { return busy_ == 0; }; !spin_until(is_done);) {
      if (std::unique_lock lock(mutex_); finished_.wait_for(lock, kLongestWait, is_done)) break;
      attempt(check_cancelled);
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void serve(int thread) {
    pool_has_failed = &has_failed_;
    for (std::uint64_t served = 0;; ++served) {
      if (const auto is_due = [&] { return closing_ || round_ != served; }; !spin_until(is_due)) {
        std::unique_lock lock(mutex_);
        started_.wait(lock, is_due);
      }
      if (closing_) return;
      if (fits_cores_) leave_core(callers_core_);
      work(next_++, thread);
      if (--busy_ == 0) {
        const std::scoped_lock lock(mutex_);
        finished_.notify_one();
      }
    }
  }

  void work(int task, int thread) {
    attempt([&] {
      for (; task < tasks_; task = next_++) (*task_)(task, thread);
    });
  }

  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      next_ = tasks_;
      if (!has_failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  void shut_down() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    started_.notify_all();
    for (std::thread& worker : threads_) worker.join();
  }

  int forks_ = forks_so_far();
  bool fits_cores_;  // Whether each thread can have a core of its own.
  std::vector<std::thread> threads_;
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
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
};

ThreadPool::ThreadPool(int threads)
    : threads_(std::max(threads, 1)), workers_(std::make_unique<Workers>(threads)) {}

ThreadPool::~ThreadPool() { drop_inherited_workers(); }

// Its threads stayed in the parent and may have held its lock, so it can't even be destroyed.
void ThreadPool::drop_inherited_workers() {
  if (workers_ && workers_->is_inherited()) std::ignore = workers_.release();
}

void ThreadPool::run_checked(int tasks, const Task& task, const CancelCheck& check_cancelled) {
  drop_inherited_workers();
  if (!workers_) workers_ = std::make_unique<Workers>(threads_);
  workers_->run(tasks, task, check_cancelled);
}

void ThreadPool::check_siblings() {
  if (pool_has_failed != nullptr && *pool_has_failed) throw Cancelled();
}

}  // namespace boxilies
