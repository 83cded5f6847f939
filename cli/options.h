#pragma once

#include <functional>
#include <span>
#include <string>

#include "agents/io/names.h"
#include "cli/command.h"
#include "env/game/game.h"
#include "env/game/position_text.h"
#include "env/system/thread_pool.h"
#include "evaluate/execution.h"

namespace boxilies::cli {

inline const std::string kPlayerHelp = fmt::format(
    "{}. Options follow commas: runs/a,seconds=2,endgame=8,threads=2,memory=64", kPlayerKinds);

struct Answer {
  Json json;
  std::string text;  // For a person. With --stdin it must be one line.
};

// The options that the commands about a game and its players share. Each adds those that it takes.
class GameCommand : public Command {
 protected:
  using Command::Command;

  void add_game(
      const char* help = "A preset or a game file (default: the bot's own game, else standard)");
  void add_moves(const char* help =
                     "The position: its moves, such as \"4@b2 3@a1r90\", after any \"deal=41\" and "
                     "\"setup=(4@b2 1@a1*)\" (default: the start)");
  void add_deal(const char* help =
                    "The stones of a game with `stones: random`, for moves that don't say (default "
                    "for the start: 0)");
  // All that answer_positions() reads.
  void add_positions();
  // --simulations and --bot.
  void add_player_options(
      int most_simulations = kMaxSimulations,
      const char* bot_help =
          "The bot that a level consults on a board beyond the solver (default: master)");
  void add_seat(const char* help);
  void add_seed(const char* help = "For everything drawn at random");
  void add_threads();
  void add_time_limit(auto& seconds, const std::string& help) {
    add_number("--time-limit", "SECONDS", seconds, 0.01, 1e9, help);
  }

  // Throws InputError if --simulations or --bot is given, and no player has a use for it.
  void check_player_options(std::span<const PlayerSpec> players, const Game& game) const;
  DealOptions deal_for(const Game& game) const;
  // Answers the unfinished position of --moves, or each line of --stdin, and returns the exit
  // status. A bad line gets its error as the answer, and the others are still answered.
  int answer_positions(const Game& game, const std::function<Answer(const Line&)>& answer) const;

  std::optional<std::string> game_name_;
  std::string moves_;
  bool stdin_ = false;
  std::optional<std::uint32_t> deal_;
  std::optional<int> seat_;  // 0 is first.
  PlayerOptions players_;
  ExecutionOptions execution_ = {0, available_cores(), show_life, note_share};
};

}  // namespace boxilies::cli
