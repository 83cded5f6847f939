#include "env/base/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <utility>

#ifdef __linux__
#include <sched.h>
#endif

namespace boxilies {
namespace {

// Waking a thread takes as long as stepping thousands of games, so it sleeps only after a while.
template <typename Condition>
void await(std::mutex& mutex, std::condition_variable& signal, const Condition& condition) {
  const auto end_of_spin = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!condition()) {
    if (std::chrono::steady_clock::now() < end_of_spin) {
      std::this_thread::yield();
    } else {
      std::unique_lock lock(mutex);
      signal.wait(lock, condition);
    }
  }
}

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
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

ThreadPool::ThreadPool(int threads) : fits_cores_(threads > 1 && threads <= available_cores()) {
  try {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread] { serve(thread); });
    }
  } catch (...) {
    shut_down();
    throw;
  }
}

ThreadPool::~ThreadPool() { shut_down(); }

void ThreadPool::shut_down() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  started_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(int tasks, const Task& task) {
  {
    const std::scoped_lock lock(mutex_);
    task_ = &task;
    tasks_ = tasks;
    next_ = 1;
    callers_core_ = current_core();
    busy_ = static_cast<int>(workers_.size());
    ++round_;
  }
  started_.notify_all();
  work(0, 0);
  await(mutex_, finished_, [&] { return busy_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::serve(int thread) {
  for (std::uint64_t served = 0;; ++served) {
    await(mutex_, started_, [&] { return closing_ || round_ != served; });
    if (closing_) return;
    if (fits_cores_) leave_core(callers_core_);
    work(next_++, thread);
    if (--busy_ == 0) {
      const std::scoped_lock lock(mutex_);
      finished_.notify_one();
    }
  }
}

void ThreadPool::work(int task, int thread) {
  try {
    for (; task < tasks_; task = next_++) (*task_)(task, thread);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    next_ = tasks_;
    if (!error_) error_ = std::current_exception();
  }
}

}  // namespace boxilies
