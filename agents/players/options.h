#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "agents/search/settings.h"
#include "agents/solver/solver.h"

namespace boxilies {

// As many empty cells as the solver manages in the time that the search would take.
inline constexpr int kAutoEndgame = -1;
// A search against the clock ends once its tree has this size.
inline constexpr std::size_t kMostTreeBytes = std::size_t{256} << 20;

struct PlayerOptions {
  int simulations = kDefaultSimulations;  // Of a bot; 0 is its bare network.
  std::optional<double> seconds;          // For each move.
  // It solves exactly with at most so many empty cells. Absent: as is usual for the player.
  std::optional<int> endgame;
  float temperature = 0;  // Above 0, a bot's seed picks among its near-equal moves.

  // For each move, and for each player.
  SolverLimits solver_limits = {.seconds = 30};
  std::size_t solver_bytes = kDefaultSolverBytes;
  // The bot file or run folder that the levels consult on a board beyond the solver, if not
  // `master`.
  std::optional<std::string> bot;
};

}  // namespace boxilies
