#include "env/system/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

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

double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

struct ThreadPool::Job {
  Priority priority = Priority::kUrgent;
  int tasks = 0;
  Task task;
  std::atomic<int> unstarted = 0;  // A thread takes a task by counting down. It may go below 0.
  std::atomic<int> unfinished = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr error;
  Cost cost;
};

// What a forked child can neither use nor destroy: the threads stayed in the parent, and may have
// held the lock.
struct ThreadPool::Workers {
  int forks = forks_so_far();
  std::vector<std::thread> threads;
  std::mutex mutex;  // For jobs_, and for the jobs' costs.
  std::condition_variable started;
  std::condition_variable ended;

  bool is_inherited() const { return forks != forks_so_far(); }
};

ThreadPool::ThreadPool(int threads)
    : seconds_in_tasks_(std::max(threads, 1)),
      fits_cores_(threads > 1 && threads <= available_cores()),
      loop_(std::make_shared<Job>()) {
  start_workers();
}

ThreadPool::~ThreadPool() { stop_workers(); }

// Unless this process has them.
void ThreadPool::start_workers() {
  if (workers_ && !workers_->is_inherited()) return;
  stop_workers();
  is_closing_ = false;
  loop_->unstarted = 0;
  workers_ = std::make_unique<Workers>();
  try {
    for (int thread = 1; thread < threads(); ++thread) {
      workers_->threads.emplace_back([this, thread] { serve(thread); });
    }
  } catch (const std::system_error& error) {
    stop_workers();
    throw std::system_error(error.code(), std::to_string(threads()) +
                                              " threads can't be started within this process's "
                                              "limits, so lower `threads`");
  }
}

void ThreadPool::stop_workers() {
  if (!workers_ || workers_->is_inherited()) {
    std::ignore = workers_.release();
    return;
  }
  {
    const std::scoped_lock lock(workers_->mutex);
    is_closing_ = true;
  }
  workers_->started.notify_all();
  for (std::thread& worker : workers_->threads) worker.join();
  workers_.reset();
}

void ThreadPool::serve(int thread) {
  pool_has_failed = &loop_->has_failed;
  std::uint64_t loops_seen = 0;
  const auto has_news = [&] { return is_closing_ || loops_ != loops_seen; };
  for (bool expects_loop = false; !is_closing_;) {
    Handle job;
    if (!expects_loop || !spin_until(has_news)) {
      std::unique_lock lock(workers_->mutex);
      workers_->started.wait(lock, [&] { return has_news() || (job = next_job()) != nullptr; });
    }
    expects_loop = !job;
    if (job) {
      for (int woken = 0; woken < 2 && woken + 1 < job->unstarted; ++woken) {
        workers_->started.notify_one();
      }
      work(*job, thread);
      continue;
    }
    loops_seen = loops_;
    if (fits_cores_ && !is_closing_) leave_core(owners_core_);
    while (work(*loop_, thread)) {
    }
  }
}

void ThreadPool::run_checked(int tasks, const Task& task, const CancelCheck& check_cancelled) {
  if (tasks <= 0) return;
  start_workers();
  Job& job = *loop_;
  job.task = std::cref(task);
  job.tasks = tasks;
  job.has_failed = false;
  job.unfinished = tasks;
  job.unstarted = tasks - 1;  // Last, since a thread may take a task from here on.
  {
    const std::scoped_lock lock(workers_->mutex);
    owners_core_ = current_core();
    ++loops_;
  }
  workers_->started.notify_all();
  run_task(job, 0, 0);
  while (work(job, 0)) {
  }
  while (!spin_until([&] { return job.unfinished == 0; }) && !wait_briefly(job)) {
    try {
      check_cancelled();
    } catch (...) {
      close(job, std::current_exception());
    }
  }
  if (job.error) std::rethrow_exception(std::exchange(job.error, nullptr));
}

void ThreadPool::check_siblings() {
  if (pool_has_failed != nullptr && *pool_has_failed) throw Cancelled();
}

ThreadPool::Handle ThreadPool::start(Priority priority, int tasks, Task task) {
  start_workers();
  auto job = std::make_shared<Job>();
  if (tasks == 0) return job;
  job->priority = priority;
  job->unstarted = job->unfinished = job->tasks = tasks;
  job->task = [this, &cost = job->cost, task = std::move(task)](int number, int thread) {
    // Tasks that it yields to have their own cost.
    const double began = thread_seconds() - seconds_in_tasks_[thread];
    task(number, thread);
    const double seconds = thread_seconds() - seconds_in_tasks_[thread] - began;
    seconds_in_tasks_[thread] += seconds;
    const std::scoped_lock lock(workers_->mutex);
    cost = {cost.all + seconds, std::max(cost.longest, seconds)};
  };
  {
    const std::scoped_lock lock(workers_->mutex);
    jobs_.insert(std::ranges::upper_bound(jobs_, priority, {}, &Job::priority), job);
    if (priority == Priority::kUrgent) has_urgent_tasks_ = true;
  }
  // Each thread that it wakes wakes others, so the owner's time doesn't grow with their number.
  workers_->started.notify_one();
  return job;
}

bool ThreadPool::is_done(const Handle& job) { return job->unfinished == 0; }

ThreadPool::Cost ThreadPool::finish(const Handle& job, const CancelCheck& check_cancelled) {
  const bool helps_others = job->priority != Priority::kUrgent && !is_wide();
  while (!is_done(job)) {
    if (work(*job, 0) || (helps_others && work_at(Priority::kBulk, 0))) continue;
    if (!wait_briefly(*job)) check_cancelled();
  }
  if (job->error) std::rethrow_exception(job->error);
  return job->cost;
}

void ThreadPool::abandon_all() {
  std::unique_lock lock(workers_->mutex);
  const std::vector<Handle> jobs = jobs_;
  lock.unlock();
  for (const Handle& job : jobs) close(*job);
  lock.lock();
  workers_->ended.wait(lock, [&] { return jobs_.empty(); });
}

void ThreadPool::rethrow_failure(const Handle& job) {
  try {
    if (job->error) std::rethrow_exception(job->error);
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    return;
  }
}

void ThreadPool::yield(int thread) {
  while (is_wide() && has_urgent_tasks_ && work_at(Priority::kUrgent, thread)) {
  }
}

// The first that has a task to start, or null. The caller holds the lock.
ThreadPool::Handle ThreadPool::next_job(std::optional<Priority> priority) const {
  const auto found = std::ranges::find_if(jobs_, [&](const Handle& job) {
    return job->unstarted > 0 && (!priority || job->priority == priority);
  });
  return found == jobs_.end() ? nullptr : *found;
}

// Runs the job's next task, if it has one.
bool ThreadPool::work(Job& job, int thread) {
  const int left = job.unstarted--;
  if (left > 0) run_task(job, job.tasks - left, thread);
  return left > 0;
}

// Works on the oldest job of this priority, if there is one.
bool ThreadPool::work_at(Priority priority, int thread) {
  std::unique_lock lock(workers_->mutex);
  const Handle job = next_job(priority);
  if (!job && priority == Priority::kUrgent) has_urgent_tasks_ = false;
  lock.unlock();
  if (job) work(*job, thread);
  return job != nullptr;
}

void ThreadPool::run_task(Job& job, int task, int thread) {
  try {
    job.task(task, thread);
  } catch (...) {
    close(job, std::current_exception());
  }
  end_tasks(job, 1);
}

// No further task starts. The job keeps its first error.
void ThreadPool::close(Job& job, const std::exception_ptr& error) {
  const int dropped = job.unstarted.exchange(0);
  if (error && !job.has_failed.exchange(true)) job.error = error;
  if (dropped > 0) end_tasks(job, dropped);
}

void ThreadPool::end_tasks(Job& job, int tasks) {
  if (job.unfinished.fetch_sub(tasks) > tasks) return;
  const std::scoped_lock lock(workers_->mutex);
  std::erase_if(jobs_, [&](const Handle& open) { return open.get() == &job; });
  workers_->ended.notify_one();
}

// Whether the job is done. It may be only the owner that notices Ctrl-C, so it can't wait for long.
bool ThreadPool::wait_briefly(const Job& job) {
  std::unique_lock lock(workers_->mutex);
  return workers_->ended.wait_for(lock, std::chrono::milliseconds(20),
                                  [&] { return job.unfinished == 0; });
}

}  // namespace boxilies
