#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "agents/players/names.h"
#include "cli/command.h"
#include "env/game/game.h"

// What the commands that answer positions share.
namespace boxilies::cli {

using Json = nlohmann::ordered_json;

Option game_option();
Option json_option();
Option simulations_option();
Option bot_option();
Option deal_option();
Option moves_option();
Option stdin_option();

// --simulations, or the default.
int simulations_of(const Arguments& arguments);
// --simulations and --bot.
PlayerOptions player_options_of(const Arguments& arguments);

// The start of the game, with the stones of --deal if the game deals them.
State start_of(const Arguments& arguments, const Game& game);

// Prints one line. Text that is not UTF-8 gets replacement characters.
void print_json(const Json& value);

struct Answer {
  Json json;
  std::string text;  // For a person. With --stdin it must be one line.
};

// Answers the unfinished position of --moves, or each line of --stdin, and returns the exit status.
// A bad line gets its error as the answer, and the others are still answered.
int answer_positions(const Arguments& arguments, const Game& game,
                     const std::function<Answer(const Line&)>& answer);

}  // namespace boxilies::cli
