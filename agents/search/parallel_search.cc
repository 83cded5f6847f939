#include "agents/search/parallel_search.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace boxilies {
namespace {

// Leaves that are chosen together can't learn from each other, so a young search has few.
constexpr int kVisitsPerLeaf = 64;
constexpr int kSimulationsBetweenLooks = 64;
// It may be only this thread that notices Ctrl-C.
constexpr std::chrono::milliseconds kLongestWait(20);

// The lock is held for microseconds, which is less than it takes to sleep and wake.
void lock_soon(std::unique_lock<Mutex>& lock) {
  constexpr int kTries = 2000;
  for (int i = 0; i < kTries; ++i) {
    if (lock.try_lock()) return;
  }
  lock.lock();
}

}  // namespace

ParallelSearch::ParallelSearch(Game game, const SearchSettings& settings,
                               const EvaluatorFactory& evaluators, LogitOps ops, int threads,
                               RunThreads run_threads)
    : game_(std::move(game)),
      settings_(settings),
      run_threads_(std::move(run_threads)),
      search_(game_, settings, ops) {
  for (int thread = 0; thread < threads; ++thread) {
    Worker& worker = workers_.emplace_back(Worker{evaluators(), LeafBatch(ops)});
    if (settings.endgame != 0) worker.solver.emplace(game_, settings.solver_bytes / threads);
  }
}

Search& ParallelSearch::run(const State& state, std::uint64_t seed, std::optional<double> seconds,
                            const CancelCheck& check_cancelled) {
  stopwatch_ = {};
  seconds_ = seconds;
  if (!std::exchange(has_ended_, false) || !seconds) search_.forget();
  search_.restart(state, seed);
  kept_visits_ = search_.root().node.visits;
  evaluating_ = next_look_ = 0;
  is_ending_ = has_failed_ = false;
  if (workers_.size() == 1) {
    work(workers_[0], check_cancelled);
  } else {
    run_threads_(static_cast<int>(workers_.size()),
                 [&](int thread) { work(workers_[thread], check_cancelled); });
  }
  has_ended_ = true;
  return search_;
}

void ParallelSearch::work(Worker& worker, const CancelCheck& check_cancelled) {
  worker.leaves.clear();
  if (worker.solver) {
    worker.solver->limit({seconds_.value_or(kSolverSeconds) - stopwatch_.seconds(), [&] {
                            check_cancelled();
                            if (is_ending_) throw SolverStopped();
                          }});
  }
  std::unique_lock lock(mutex_);
  try {
    search_with(worker, lock, check_cancelled);
    is_ending_ = true;
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    is_ending_ = has_failed_ = true;
    resumed_.notify_all();
    throw;
  }
}

void ParallelSearch::search_with(Worker& worker, std::unique_lock<Mutex>& lock,
                                 const CancelCheck& check_cancelled) {
  const int visits_per_leaf = kVisitsPerLeaf * static_cast<int>(workers_.size());
  while (!has_failed_) {
    if (is_time_to_answer()) search_.stop();
    const int leaves = std::min(settings_.leaves, 1 + search_.root().node.visits / visits_per_leaf);
    while (worker.leaves.size() < leaves) worker.leaves.add(search_);
    // Simulations that wait leave the graph only when they find the search over.
    const bool was_over = search_.is_over();
    if (!worker.leaves.gather()) {
      if (was_over) return;
      if (evaluating_ > 0 && !search_.is_over()) resumed_.wait_for(lock, kLongestWait);
      check_cancelled();
      continue;
    }
    ++evaluating_;
    lock.unlock();
    check_cancelled();
    worker.leaves.evaluate(*worker.evaluator, worker.solver ? &*worker.solver : nullptr);
    lock_soon(lock);
    --evaluating_;
    worker.leaves.resume();
    resumed_.notify_all();
  }
}

bool ParallelSearch::is_time_to_answer() {
  if (!seconds_) return false;
  const double spent = stopwatch_.seconds();
  if (spent >= *seconds_) return true;
  if (search_.simulations() <= next_look_) return false;
  next_look_ = search_.simulations() + kSimulationsBetweenLooks;
  const double visits_per_second = (search_.root().node.visits - kept_visits_) / spent;
  // The first simulations say little about the pace.
  const bool counts_visits = spent >= *seconds_ / 4;
  return search_.is_decided(counts_visits ? (*seconds_ - spent) * visits_per_second : INFINITY);
}

}  // namespace boxilies
