#pragma once

#include <string>
#include <utility>
#include <vector>

#include "env/game/sets/games.h"
#include "env/io/document.h"

// Sets of games as users write them: `any`, a list of games, or a map with one of those under
// `games` and with the set's keys. The readers throw InputError with the place and the cause.
namespace boxilies {

// All but `games`.
Words games_keys();

// One game, as load_game() takes it, or a set.
Games load_games(const std::string& text);
// The same from a document's value. A path in a file is taken from that file's folder, if there is
// such a file.
Games read_games(const Node& node);

// The same in steps, so that more settings can lie on top. Nothing for one game.
std::optional<GamesSpec> read_games_spec(const Node& node);
// For an entry with one of games_keys().
void apply_games_setting(const Node& entry, GamesSpec& spec);
// Those that have no effect beside the others.
std::vector<IdleSetting> idle_settings(const GamesSpec& spec);
// With the settings of a map, and refusing those that are idle.
Games games_with(GamesSpec spec, const Node& settings);

// Each of games_keys() that it has a use for, with its value as a document has it.
std::vector<std::pair<std::string, std::string>> games_settings(const GamesSpec& spec);
// Those that aren't the defaults as a JSON object, but for `exclude`.
std::string games_settings_json(const GamesSpec& spec);
// Each game of its list, as JSON.
Words listed_games_json(const GamesSpec& spec);
// One line that spells out every game, and reads back as the same.
std::string games_to_json(const Games& games);
// Whether reading it opens no file.
bool spells_out_games(const Node& node);

}  // namespace boxilies
