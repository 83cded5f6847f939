#include "cli/positions.h"

#include <fmt/format.h>

#include <climits>
#include <cstdio>
#include <iostream>

#include "env/base/unicode.h"
#include "env/game/notation.h"

namespace boxilies::cli {

Option game_option() {
  return {"--game", "GAME", "A preset or a game file (default: the bot's own game, else standard)"};
}
Option json_option() { return {"--json", "", "Print one JSON object for each result"}; }
Option simulations_option() {
  return {"--simulations", "N",
          fmt::format("A bot's simulations for each move; 0 is its bare network (default: {})",
                      kDefaultSimulations)};
}
Option bot_option() {
  return {"--bot", "BOT", "The bot that a level consults on a board beyond the solver"};
}
Option deal_option() {
  return {"--deal", "N", "Which stones a game with `stones: random` deals (default: 0)"};
}
Option moves_option() {
  return {"--moves", "\"...\"", "The moves so far, such as \"4@b2 3@a1r90\" (default: none)"};
}
Option stdin_option() {
  return {"--stdin", "", "Answer each line of standard input; an empty line is the start"};
}

int simulations_of(const Arguments& arguments) {
  return arguments.whole_number("--simulations", 0, kMaxSimulations).value_or(kDefaultSimulations);
}

PlayerOptions player_options_of(const Arguments& arguments) {
  return {.simulations = simulations_of(arguments), .bot = arguments.text("--bot")};
}

State start_of(const Arguments& arguments, const Game& game) {
  if (arguments.has("--deal") && !game.deals_stones()) {
    throw InputError("--deal needs a game with `stones: random`");
  }
  return game.start(arguments.whole_number("--deal", 0, INT_MAX).value_or(0));
}

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

int answer_positions(const Arguments& arguments, const Game& game,
                     const std::function<Answer(const Line&)>& answer) {
  const State start = start_of(arguments, game);
  const auto print = [&](const Answer& result) {
    arguments.has("--json") ? print_json(result.json) : fmt::print("{}\n", result.text);
    // The caller may be waiting for this answer before it sends the next line.
    std::fflush(stdout);
  };
  const auto answer_line = [&](const std::string& moves) {
    print(answer(parse_unfinished_line(game, start, moves)));
  };

  if (!arguments.has("--stdin")) {
    answer_line(arguments.text("--moves").value_or(""));
    return kSuccess;
  }
  if (arguments.has("--moves")) throw InputError("give --moves or --stdin, not both");
  int status = kSuccess;
  LineReader lines(std::cin);
  for (std::int64_t number = 1;; ++number) {
    try {
      const std::optional<std::string> line = lines.next();
      if (!line) return status;
      answer_line(*line);
    } catch (const InputError& error) {
      const std::string message = fmt::format("line {}: {}", number, error.what());
      print({{{"error", message}}, "error: " + message});
      status = kBadInput;
    }
  }
}

}  // namespace boxilies::cli
