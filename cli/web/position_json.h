#pragma once

#include <span>

#include "cli/web/calls.h"
#include "env/game/game.h"

namespace boxilies::web {

// All that the page needs to show the position after `moves` and to offer its moves, so that it
// needs no rules of its own.
Json position_json(const Game& game, const State& start, std::span<const Move> moves);

}  // namespace boxilies::web
