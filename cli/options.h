#pragma once

#include <fmt/format.h>

#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "agents/io/names.h"
#include "cli/command.h"
#include "env/game/game.h"
#include "env/game/position_text.h"
#include "evaluate/execution.h"

// The options that several commands share, and how they print their results.
namespace boxilies::cli {

using Json = nlohmann::ordered_json;

inline const Option kGameOption = {
    "--game", "GAME", "A preset or a game file (default: the bot's own game, else standard)"};
inline const std::string kPlayerHelp = fmt::format(
    "{}. Options follow commas: runs/a,seconds=2,endgame=8,threads=2,memory=64", kPlayerKinds);
inline const Option kJsonOption = {"--json", "", "Print one JSON object for each result"};
inline const Option kSimulationsOption = {
    "--simulations", "N",
    fmt::format("A bot's simulations for each move; 0 is its bare network (default: {})",
                kDefaultSimulations)};
inline const Option kBotOption = {
    "--bot", "BOT", "The bot that a level consults on a board beyond the solver (default: master)"};
inline const Option kDealOption = {"--deal", "N",
                                   "The stones of a game with `stones: random`, for moves that "
                                   "don't say (default for the start: 0)"};
inline const Option kMovesOption = {"--moves", "\"...\"",
                                    "The position: its moves, such as \"4@b2 3@a1r90\", after any "
                                    "\"deal=41\" and \"setup=(4@b2 1@a1*)\" (default: the start)"};
inline const Option kStdinOption = {
    "--stdin", "", "Answer each line of standard input; an empty line is the start"};
inline const Option kSeedOption = {"--seed", "N", "For everything drawn at random (default: 0)"};
inline const Option kThreadsOption = {"--threads", "N", "Threads to use (default: all cores)"};

// --simulations and --bot.
PlayerOptions player_options_of(const Arguments& arguments);

// Throws InputError if one of them is given, and none of the players has a use for it.
void check_player_options(const Arguments& arguments, std::span<const PlayerSpec> players,
                          const Game& game);

// --seat: 0 for first and 1 for second.
std::optional<int> seat_of(const Arguments& arguments);
// --deal.
DealOptions deal_of(const Arguments& arguments, const Game& game);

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

int threads_of(const Arguments& arguments);
// --seed and --threads.
ExecutionOptions execution_of(const Arguments& arguments);

// Throws InputError if one of `options` is given, since `mode` would ignore it.
void refuse_options(const Arguments& arguments, const std::string& mode,
                    std::initializer_list<const char*> options);

// The Notice of a command.
void print_note(const std::string& text);
// Tells standard error how long work is going, unless it was told in the last few seconds.
void report_progress(const std::string& text);
// A CancelCheck for work with nothing better to report: it says now and then that the work goes on.
void show_life();

// The one or the other, by --json.
void print_result(const Arguments& arguments, const Json& json, const std::string& text);

}  // namespace boxilies::cli
