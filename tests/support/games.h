#pragma once

#include "env/base/random.h"
#include "env/game/game.h"

namespace boxilies {

// Any board of up to `most_cells` cells, with holes, free stones, unequal hands and any rules.
Game random_game(Random& random, int most_cells);

// After `plies` random moves.
State random_position(const Game& game, int plies, Random& random);

// The exact margin for the player to move, by nothing but the plain rules.
int minimax(const Game& game, const State& state);

}  // namespace boxilies
