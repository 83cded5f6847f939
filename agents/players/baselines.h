#pragma once

#include <memory>

#include "agents/player.h"
#include "agents/players/options.h"
#include "agents/solver/solver.h"
#include "env/game/game.h"

// Players that need no training, to measure others against.
namespace boxilies {

// Any legal move, each as likely.
PlayerFactory random_player(const Game& game);

// Any of the moves that capture the most stones.
PlayerFactory greedy_player(const Game& game);

// Classic Monte Carlo tree search (UCT): each of `rollouts` simulations ends in a random game.
// It stops sooner after options.seconds, and its tree stops growing at options.memory_bytes.
PlayerFactory rollout_player(const Game& game, int rollouts, const PlayerOptions& options = {});

inline constexpr int kDefaultNodes = 20'000;
inline constexpr int kMaxNodes = 1'000'000'000;

// Iterative-deepening alpha-beta on the margin as it stands, with a transposition table. It stops
// after `nodes` positions, or sooner after options.seconds. Its moves are the same in every
// release, so that results against it can be compared.
PlayerFactory alpha_beta_player(const Game& game, int nodes, const PlayerOptions& options = {});

// Always gets the best margin. Unless the position is large, it picks the best move after which the
// most replies throw away the opponent's win or draw, or failing that some of the margin.
//
// `limits` hold for each move. It never guesses: at a limit it throws SolverStopped.
PlayerFactory perfect_player(const Game& game, const SolverLimits& limits = {},
                             std::size_t memory_bytes = kDefaultSolverBytes);

}  // namespace boxilies
