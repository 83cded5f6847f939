#pragma once

#include <cstdint>
#include <span>

#include "env/game/line.h"
#include "env/game/sets/games.h"

namespace boxilies {

// The inverse of write_observation(): a position, with its game, that gives this observation. An
// observation doesn't say whose a played stone was, or which deal it is. So unless one of the
// listed games fits as it is, the game is a new one with the stones that it shows. Throws
// InputError.
Line observed_position(const Games& games, std::span<const std::int8_t> observation);

}  // namespace boxilies
