#pragma once

#include <functional>

#include "agents/players/bot.h"
#include "env/game/sets/games.h"

// Players over a set of games. Each line that they are given has its game.
namespace boxilies {

// It makes a player for the game at hand, and keeps only the last. For one game it is that player.
PlayerFactory player_over(const Games& games,
                          const std::function<PlayerFactory(const Game&)>& player_of);

// As bot_player(), for evaluators that take any of the games. Without a solver, a clock and
// threads, positions of different games share a batch.
PlayerFactory bot_player_over(const Games& games, const EvaluatorFactory& evaluators,
                              const SearchSettings& settings, const PlayerOptions& options);
// Throws InputError unless the network can play them all.
PlayerFactory bot_player_over(const Games& games, const Weights& weights,
                              const PlayerOptions& options);
void check_can_play_all(const Weights& weights, const Games& games);

}  // namespace boxilies
