#include <climits>
#include <cstdio>
#include <functional>

#include "agents/io/bot_file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"

namespace boxilies::cli {
namespace {

// Calls visit(record, heading) for each game that is asked for.
void for_each_game(const Arguments& arguments,
                   const std::function<void(const GameRecord&, const std::string&)>& visit) {
  const std::optional<std::string> file = arguments.text("FILE");
  const std::optional<std::string> moves = arguments.text("--moves");
  if (file.has_value() == moves.has_value()) {
    throw InputError("give a file or --moves, and not both");
  }
  const std::optional<int> number = arguments.whole_number("--number", 1, moves ? 1 : INT_MAX);
  if (moves) return visit({.moves = *moves}, "");

  // A game is held back until the next shows that it needs a heading.
  GameRecord held;
  int read = 0;
  const auto heading = [&] { return fmt::format("{}Game {}: ", read > 1 ? "\n" : "", read); };
  read_records(
      *file,
      [&](const GameRecord& record) {
        if (read > 0 && !number) visit(held, heading());
        held = record;
        return ++read != number;
      },
      print_note);
  arguments.whole_number("--number", 1, read);
  visit(held, read > 1 && !number ? heading() : "");
}

int run_review(const Arguments& arguments) {
  const std::optional<std::string> bot_path = arguments.text("--bot");
  const Weights bot = bot_path ? load_bot(*bot_path) : master_bot();
  const Game given = game_for(arguments.text("--game"), {}, {.bot = bot_path});
  const AnalysisOptions options = {
      .solver_seconds = arguments.number("--time-limit", 0.01, 1e9).value_or(kHintSeconds)};
  const ExecutionOptions execution = {.threads = threads_of(arguments)};
  for_each_game(arguments, [&](const GameRecord& record, const std::string& heading) {
    const Game game = record.game ? Game(*record.game) : given;
    if (arguments.has("--game") && !is_game_or_deal_of(game, given)) {
      throw InputError("this record has its own game, and --game is another", record.place);
    }
    const Line line = record.replay(game, deal_of(arguments, game));
    const std::vector<Review> reviews = review_game(game, line, bot, options, execution);
    print_result(arguments, json_of(game, record, line, reviews),
                 heading + text_of(game, record, line, reviews));
    flush_output();
  });
  return kSuccess;
}

const bool kReviewAdded = add_command(
    {"review",
     "Say what each move of a game cost, and which was better",
     {{"FILE", "", "The records of `eval --records`, or the moves of one game as text"},
      {"--moves", "\"...\"", "The moves of a game or a position's text, in place of a file"},
      {"--number", "N", "The only game of the file to review, from 1 (default: all)"},
      {"--game", "GAME",
       "For moves that come without their game (default: the bot's, else standard)"},
      kDealOption,
      {"--bot", "BOT", "The bot that estimates where the solver can't reach (default: master)"},
      {"--time-limit", "SECONDS",
       fmt::format("What the solver may spend on a move (default: {})", kHintSeconds)},
      kThreadsOption,
      kJsonOption},
     run_review});

}  // namespace

}  // namespace boxilies::cli
