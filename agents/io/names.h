#pragma once

#include <optional>
#include <span>
#include <string>

#include "agents/io/spec.h"
#include "agents/network/architecture.h"
#include "agents/player.h"
#include "env/game/sets/games.h"

// From the names that users give to players. Everything here throws InputError.
namespace boxilies {

// A path that exists wins over a name, and the player's own options over `shared`.
PlayerSpec parse_player(const std::string& text, const PlayerOptions& shared = {});
// The same for a name that no user typed just now: it is no path.
PlayerSpec parse_name(const std::string& text, const PlayerOptions& shared = {});

// Whether it is a player that runs code. False for what is no player.
bool names_code(const std::string& text);

// Under any name and from any file.
bool is_master(const Weights& bot);
// `master` has exact endings. Another bot shows what it learned.
int usual_endgame_of(const Weights& bot);

// The player's own network, or the one that it may consult.
Weights bot_of(const PlayerSpec& spec);
// `bot` is as bot_of() gives it.
PlayerFactory make_player(const PlayerSpec& spec, const Game& game, const Weights& bot);
// The same for a player of this one game: it reads the files, and checks the options.
PlayerFactory load_player(const PlayerSpec& spec, const Game& game);
// Both over a set. An option must have an effect in its largest game.
PlayerFactory make_player(const PlayerSpec& spec, const Games& games, const Weights& bot);
PlayerFactory load_player(const PlayerSpec& spec, const Games& games);

// Who makes the players that have a `model`. That takes Python, so a front end says it once.
using ModelPlayers = PlayerFactory (*)(const PlayerSpec& spec, const Games& games,
                                       const Weights& bot);
void set_model_players(ModelPlayers make);

// A RunThreads whose threads last for one move, so a player holds none that a fork would lose.
void run_on_new_threads(int threads, const std::function<void(int)>& work);

// `game` if it is given, else the first bot's own game, else the standard game. A bot that plays
// any game yields to one that doesn't.
Game game_for(const std::optional<std::string>& game, std::span<const std::string> players,
              const PlayerOptions& options = {});

}  // namespace boxilies
