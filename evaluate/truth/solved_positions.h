#pragma once

#include <cstdint>
#include <vector>

#include "env/game/sets/games.h"
#include "evaluate/execution.h"

namespace boxilies {

// Different positions from random play with exactly `empty` empty cells, each with its game. There
// are fewer than `count` only if hardly any others exist. Games that are too small are passed over.
// Throws InputError if all are, or if the positions are beyond the solver.
std::vector<Line> positions_to_solve(const Games& games, int count, int empty,
                                     const ExecutionOptions& execution);

}  // namespace boxilies
