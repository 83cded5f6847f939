#include <cstdio>

#include "agents/evaluation/json.h"
#include "agents/evaluation/text.h"
#include "agents/network/bot_file.h"
#include "cli/command.h"
#include "cli/options.h"

namespace boxilies::cli {
namespace {

std::vector<GameRecord> records_of(const Arguments& arguments) {
  const std::optional<std::string> file = arguments.text("FILE");
  const std::optional<std::string> moves = arguments.text("--moves");
  if (file.has_value() == moves.has_value()) {
    throw InputError("give a file or --moves, and not both");
  }
  std::vector<GameRecord> records = file ? load_records(*file) : std::vector<GameRecord>(1);
  if (moves) records[0].moves = *moves;
  const std::optional<int> number =
      arguments.whole_number("--number", 1, static_cast<int>(records.size()));
  if (number) return {records[*number - 1]};
  return records;
}

int run_review(const Arguments& arguments) {
  const std::vector<GameRecord> records = records_of(arguments);
  const std::optional<std::string> bot_path = arguments.text("--bot");
  const Weights bot = bot_path ? load_bot(*bot_path) : master_bot();
  const Game given = game_for(arguments.text("--game"), {}, {.bot = bot_path});
  const AnalysisOptions options = {
      .solver_seconds = arguments.number("--time-limit", 0.01, 1e9).value_or(kHintSeconds)};
  const ExecutionOptions execution = {.threads = threads_of(arguments)};
  for (std::size_t i = 0; i < records.size(); ++i) {
    const GameRecord& record = records[i];
    const Game game = record.game ? Game(*record.game) : given;
    const Line line = record.replay(game, start_of(arguments, game));
    const std::vector<Review> reviews = review_game(game, line, bot, options, execution);
    const std::string heading =
        records.size() > 1 ? fmt::format("{}Game {}: ", i > 0 ? "\n" : "", i + 1) : "";
    print_result(arguments, json_of(game, record, line, reviews),
                 heading + text_of(game, record, line, reviews));
    flush_output();
  }
  return kSuccess;
}

const bool kReviewAdded = add_command(
    {"review",
     "Say what each move of a game cost, and which was better",
     {{"FILE", "", "The records of `eval --records`, or the moves of one game as text"},
      {"--moves", "\"...\"", "The moves of a game, in place of a file"},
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
