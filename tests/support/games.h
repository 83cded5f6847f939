#pragma once

#include "env/base/random.h"
#include "env/game/game.h"

namespace boxilies {

// Of a test that looks for rare wrong answers. The plain build runs all, and a sanitizer, which is
// ten times as slow, needs only to meet each path.
constexpr int rounds(int all) {
#ifdef BOXILIES_SANITIZED
  return all / 8;
#else
  return all;
#endif
}

// Any board of up to `most_cells` cells, with holes, free stones, unequal hands and any rules.
Game random_game(Random& random, int most_cells);

// After `plies` random moves.
State random_position(const Game& game, int plies, Random& random);

// The exact margin for the player to move, by nothing but the plain rules.
int minimax(const Game& game, const State& state);

}  // namespace boxilies
