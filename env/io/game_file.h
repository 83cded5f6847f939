#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "env/game/game.h"
#include "env/game/game_spec.h"
#include "env/io/document.h"

// Game files. The readers throw InputError with the file, the line and the cause.
namespace boxilies {

inline constexpr std::size_t kMaxNameBytes = 256;

// What stands for a set of games, which games_file.h reads.
inline constexpr const char* kAnyGame = "any";
inline constexpr const char* kGamesKey = "games";
bool is_set_of_games(const Node& node);
// As load_document(). Unless there is such a file, it also takes `any`, and a list in brackets or
// with commas.
Node load_game_document(const std::string& text);

Game load_game(const std::string& preset_or_path);
// YAML or JSON.
Game parse_game(std::string_view text, const std::string& source);
// A key that is left out has its value in `base`.
Game read_game(const Node& node, GameSpec base = {});

// As a game file says it.
std::string word_of(Rotation rotation);
std::string word_of(Scoring scoring);
std::string word_of(StoneRule rule);

// Both read back as the same game. The JSON is one line.
std::string game_to_yaml(const GameSpec& spec);
std::string game_to_json(const GameSpec& spec);

// Sets the columns, rows and holes of `spec`. Throws InputError.
void read_board(const Node& board, GameSpec& spec);

// Such as {"...", ".x.", "..."}.
std::vector<std::string> board_rows(const GameSpec& spec);

}  // namespace boxilies
