#include "train/task_pool.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <utility>

#include "env/system/thread_pool.h"

namespace boxilies {

struct TaskPool::Job {
  Priority priority;
  int tasks;
  Task task;
  int started = 0;
  int running = 0;
  std::exception_ptr error;
  Cost cost;

  bool is_done() const { return started == tasks && running == 0; }
};

double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

TaskPool::TaskPool(int threads) : seconds_in_tasks_(threads) {
  starting_threads(threads, [&] {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread](const std::stop_token& stop) { serve(thread, stop); });
    }
  });
}

TaskPool::Handle TaskPool::start(Priority priority, int tasks, Task task) {
  auto job = std::make_shared<Job>(Job{priority, tasks, std::move(task)});
  if (tasks == 0) return job;
  {
    const std::scoped_lock lock(mutex_);
    open_.push_back(job);
    urgent_jobs_ += static_cast<int>(priority == Priority::kUrgent);
  }
  for (int woken = 0; woken < std::min(tasks, threads()); ++woken) started_.notify_one();
  return job;
}

bool TaskPool::is_done(const Handle& job) {
  const std::scoped_lock lock(mutex_);
  return job->is_done();
}

TaskPool::Cost TaskPool::finish(const Handle& job, const CancelCheck& check_cancelled) {
  // It may be only the owner that notices Ctrl-C.
  constexpr std::chrono::milliseconds kLongestWait(20);
  std::unique_lock lock(mutex_);
  while (!job->is_done()) {
    Handle next = job->started < job->tasks ? job : nullptr;
    if (!next && job->priority != Priority::kUrgent && !is_wide()) {
      next = next_job(Priority::kBulk);
    }
    if (next) {
      work(next, 0, lock);
    } else if (ended_.wait_for(lock, kLongestWait) == std::cv_status::timeout) {
      lock.unlock();
      check_cancelled();
      lock.lock();
    }
  }
  if (job->error) std::rethrow_exception(job->error);
  return job->cost;
}

void TaskPool::abandon_all() {
  std::unique_lock lock(mutex_);
  for (const Handle& job : std::vector(open_)) close(*job);
  ended_.wait(lock, [&] { return running_ == 0; });
}

void TaskPool::rethrow_failure(const Handle& job) {
  try {
    if (job->error) std::rethrow_exception(job->error);
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    return;
  }
}

void TaskPool::yield(int thread) {
  if (!is_wide() || urgent_jobs_ == 0) return;
  std::unique_lock lock(mutex_);
  while (const Handle job = next_job(Priority::kUrgent)) work(job, thread, lock);
}

TaskPool::Handle TaskPool::next_job(Priority priority) const {
  const auto found = std::ranges::find(open_, priority, &Job::priority);
  return found == open_.end() ? nullptr : *found;
}

void TaskPool::work(const Handle& job, int thread, std::unique_lock<std::mutex>& lock) {
  const int task = job->started++;
  if (job->started == job->tasks) close(*job);
  ++job->running;
  ++running_;
  lock.unlock();

  // Tasks that it yields to have their own cost.
  const double began = thread_seconds() - seconds_in_tasks_[thread];
  std::exception_ptr error;
  try {
    job->task(task, thread);
  } catch (...) {
    error = std::current_exception();
  }
  const double seconds = thread_seconds() - seconds_in_tasks_[thread] - began;
  seconds_in_tasks_[thread] += seconds;

  lock.lock();
  job->cost = {job->cost.all + seconds, std::max(job->cost.longest, seconds)};
  if (error && !job->error) {
    job->error = std::move(error);
    close(*job);
  }
  --job->running;
  --running_;
  if (job->is_done()) ended_.notify_one();
}

void TaskPool::close(Job& job) {
  job.started = job.tasks;
  const bool is_urgent = job.priority == Priority::kUrgent;
  const auto closed = std::erase_if(open_, [&](const Handle& open) { return open.get() == &job; });
  if (is_urgent) urgent_jobs_ -= static_cast<int>(closed);
}

void TaskPool::serve(int thread, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (started_.wait(lock, stop, [&] { return !open_.empty(); }) && !stop.stop_requested()) {
    work(Handle(*std::ranges::min_element(open_, {}, &Job::priority)), thread, lock);
  }
}

}  // namespace boxilies
