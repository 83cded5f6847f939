#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "agents/solver/alpha_beta.h"
#include "agents/solver/solver.h"

namespace boxilies::solving {

// Puts a question to one thread or to several, within the limits. They all search it from the top,
// and share the table. The first thread is the caller's, and only it checks the limits.
class Team {
 public:
  Team(const Game& game, std::size_t memory_bytes, int threads, RunThreads run_threads);

  const Game& game() const { return game_; }
  void limit(SolverLimits limits);
  SolverProgress& progress() { return progress_; }
  std::uint64_t nodes() const;

  // These need an unfinished state.
  AlphaBeta& at(const State& state);
  // Throws SolverStopped at a limit.
  bool gains(const State& state, int target);

 private:
  struct Halted {};

  void add_worker();
  std::optional<bool> try_together(const State& state, int target);
  void poll(int thread, std::size_t new_entries);

  Game game_;
  std::size_t memory_bytes_;
  int threads_;
  RunThreads run_threads_;
  std::optional<Deal> deal_;
  std::deque<AlphaBeta> workers_;
  std::unique_ptr<Claims> claims_;

  bool is_together_ = false;
  std::atomic<bool> halts_ = false;
  std::atomic<std::uint64_t> helpers_nodes_ = 0;

  SolverLimits limits_;
  Stopwatch stopwatch_;
  SolverProgress progress_;
  std::uint64_t nodes_before_ = 0;
  bool stopped_ = false;
};

}  // namespace boxilies::solving
