#pragma once

#include <nlohmann/json_fwd.hpp>

#include "env/game/line.h"

namespace boxilies {

// All that is needed to draw the position, to animate its last move and to write the
// next, so that a page needs no rules of its own.
nlohmann::json position_json(const Game& game, const Line& line);

// A set of cells as a list.
nlohmann::json members_json(Bits set);

}  // namespace boxilies
