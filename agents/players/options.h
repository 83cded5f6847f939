#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "agents/search/settings.h"
#include "agents/solver/solver.h"
#include "env/base/run_threads.h"

namespace boxilies {

// As many as a search against the clock may make.
inline constexpr int kEndlessSimulations = 1 << 30;

struct PlayerOptions {
  int simulations = kDefaultSimulations;  // Of a bot; 0 is its bare network.
  std::optional<double> seconds;          // For each move.
  // It solves exactly with at most so many empty cells: as the user asked, or else as is usual for
  // this bot. See endgame_cells().
  std::optional<int> endgame;
  int usual_endgame = 0;
  float temperature = 0;  // Above 0, a bot's seed picks among its near-equal moves.
  int threads = 1;        // Of a bot, for one position. More need run_threads.
  RunThreads run_threads;
  std::size_t memory_bytes = kDefaultSearchBytes;  // For all that it searches with.
  bool caps_threads = false;  // Else the buffers of further threads come on top of that.

  // For each move, and for each player.
  SolverLimits solver_limits = {.seconds = kSolverSeconds};
  std::size_t most_solver_bytes = SIZE_MAX;  // Whatever `memory_bytes` allows.
  // The bot file or run folder that the levels consult on a board beyond the solver, if not
  // `master`.
  std::optional<std::string> bot;

  // The bare network is bare, unless the user asks for an ending.
  int endgame_cells() const { return endgame.value_or(simulations == 0 ? 0 : usual_endgame); }
  // For a solver that works alone, and for one beside a search.
  std::size_t solver_bytes() const { return std::min(most_solver_bytes, memory_bytes / 4 * 3); }
  std::size_t ending_bytes() const { return std::min(most_solver_bytes, memory_bytes / 8); }
};

}  // namespace boxilies
