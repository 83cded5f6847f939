#include "agents/solver/team.h"

#include <utility>

namespace boxilies::solving {
namespace {

// A quicker question isn't worth starting threads for.
constexpr double kLeastSharedSeconds = 0.01;

}  // namespace

Team::Team(const Game& game, std::size_t memory_bytes, int threads, RunThreads run_threads)
    : game_(game),
      memory_bytes_(memory_bytes),
      threads_(threads),
      run_threads_(std::move(run_threads)) {
  add_worker();
}

void Team::add_worker() {
  const int thread = static_cast<int>(workers_.size());
  workers_.emplace_back(game_, [this, thread](std::size_t entries) { poll(thread, entries); });
}

void Team::limit(SolverLimits limits) {
  limits_ = std::move(limits);
  stopwatch_ = {};
  progress_ = {};
  nodes_before_ += nodes();
  stopped_ = false;
}

std::uint64_t Team::nodes() const {
  return workers_.front().nodes() + helpers_nodes_ - nodes_before_;
}

AlphaBeta& Team::at(const State& state) {
  if (!deal_ || deal_->number != state.deal) {
    deal_.emplace(game_.dealt(state.deal), state.deal, memory_bytes_);
  }
  workers_.front().enter(*deal_, state);
  return workers_.front();
}

bool Team::gains(const State& state, int target) {
  if (stopped_) throw SolverStopped();
  AlphaBeta& first = at(state);
  is_together_ = threads_ > 1 && solving_seconds(game_, state) > kLeastSharedSeconds;
  halts_ = false;
  if (!is_together_) return first.gains(target);

  if (!claims_) claims_ = std::make_unique<Claims>();
  while (std::ssize(workers_) < threads_) add_worker();
  // The table grows only while all stand still. It leads them straight back to where they were.
  while (true) {
    if (const std::optional<bool> answer = try_together(state, target)) return *answer;
    deal_->table.grow();
    halts_ = false;
  }
}

std::optional<bool> Team::try_together(const State& state, int target) {
  std::atomic<bool> is_answered = false;
  std::atomic<bool> answer = false;
  run_threads_(threads_, [&](int thread) {
    try {
      workers_[thread].enter(*deal_, state, claims_.get());
      answer = workers_[thread].gains(target);
      is_answered = halts_ = true;
    } catch (const Halted&) {
      return;
    } catch (...) {
      halts_ = true;
      throw;
    }
  });
  return is_answered ? std::optional(answer.load()) : std::nullopt;
}

void Team::poll(int thread, std::size_t new_entries) {
  if (deal_->table.fill(new_entries)) {
    if (is_together_) {
      halts_ = true;
    } else {
      deal_->table.grow();
    }
  }
  if (thread > 0) {
    helpers_nodes_ += AlphaBeta::kNodesPerPoll;
  } else {
    progress_.seconds = stopwatch_.seconds();
    progress_.nodes = nodes();
    if (limits_.progress) limits_.progress(progress_);
    stopped_ = true;  // It stays so if the check throws.
    limits_.check_cancelled();
    stopped_ = progress_.seconds >= limits_.seconds;
    if (stopped_) throw SolverStopped();
  }
  if (halts_) throw Halted();
}

}  // namespace boxilies::solving
