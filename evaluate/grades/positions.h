#pragma once

#include <optional>
#include <vector>

#include "env/game/sets/games.h"
#include "evaluate/execution.h"

namespace boxilies {

// Different unfinished positions within the solver's reach. Of a set, each has its game, and those
// of one game stand together.
struct Positions {
  std::vector<Line> lines;
  // Above 0 on a board beyond the solver: they are of the late game. Of a set, the latest.
  int first_ply = 0;
};

// These give at most about `count`, spread over the plies. There are fewer where they repeat or are
// slow to solve. `effort` is that of first_solvable_ply().
Positions random_positions(const Games& games, int count, const ExecutionOptions& execution,
                           std::optional<double> effort = std::nullopt);
// For one game, from this ply on.
std::vector<Line> random_positions(const Game& game, int first_ply, int count,
                                   const ExecutionOptions& execution);
// From the player's games against itself.
Positions own_positions(const Games& games, const PlayerFactory& player, int count,
                        const ExecutionOptions& execution);

}  // namespace boxilies
