#pragma once

#include <cstdint>

#include "env/game/game.h"

namespace boxilies {

// A hash of all that can still matter: the hands, the score, the empty cells, and the owners and
// arrows of the sides that face them. Positions with one key have the same future.
std::uint64_t position_key(const Game& game, const State& state);

}  // namespace boxilies
