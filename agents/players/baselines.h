#pragma once

#include <memory>

#include "agents/player.h"
#include "env/game/game.h"

// Players that need no training, to measure others against.
namespace boxilies {

// Any legal move, each as likely.
std::unique_ptr<Player> make_random_player(const Game& game);

// Any of the moves that capture the most stones.
std::unique_ptr<Player> make_greedy_player(const Game& game);

// Classic Monte Carlo tree search (UCT): each of `rollouts` simulations ends in a random game.
std::unique_ptr<Player> make_rollout_player(const Game& game, int rollouts);

}  // namespace boxilies
