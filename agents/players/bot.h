#pragma once

#include "agents/network/architecture.h"
#include "agents/player.h"
#include "agents/players/options.h"

namespace boxilies {

// The network with a search on top; with 0 simulations, its likeliest move. Without seconds,
// threads or a temperature, its move depends on the position alone. Throws InputError if it can't
// play `game`.
PlayerFactory bot_player(const Weights& weights, const Game& game, const PlayerOptions& options);
// The same for a network that something else than the kernel runs.
PlayerFactory bot_player(const EvaluatorFactory& evaluators, SearchSettings settings,
                         const Game& game, const PlayerOptions& options);

}  // namespace boxilies
