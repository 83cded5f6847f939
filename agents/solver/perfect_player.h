#pragma once

#include <memory>

#include "agents/player.h"
#include "agents/solver/limits.h"
#include "env/game/game.h"

namespace boxilies {

// Always gets the best margin. Unless the position is large, it picks the best move after which the
// most replies throw away the opponent's win or draw, or failing that some of the margin.
//
// `limits` hold for each move. It never guesses: at a limit it throws SolverStopped.
std::unique_ptr<Player> make_perfect_player(const Game& game, SolverLimits limits = {},
                                            std::size_t memory_bytes = kDefaultSolverBytes);

}  // namespace boxilies
