#pragma once

#include "agents/player.h"
#include "agents/players/options.h"

namespace boxilies {

// `player`, but for the positions within options.endgame_cells(), which the solver plays. One that
// outlasts the solver's limit goes to `player` after all.
PlayerFactory with_endgame(const Game& game, PlayerFactory player, const PlayerOptions& options);

}  // namespace boxilies
