#include <climits>
#include <cstdio>
#include <functional>

#include "agents/io/bot_file.h"
#include "cli/options.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"

namespace boxilies::cli {
namespace {

class ReviewCommand : public GameCommand {
 public:
  explicit ReviewCommand(CLI::App& parser) : GameCommand(parser) {
    add_text("FILE", "", file_,
             "The records of `eval --records`, or the moves of one game as text");
    add_moves("The moves of a game or a position's text, in place of a file");
    add_number("--number", "N", number_, 1, INT_MAX,
               "The only game of the file to review, from 1 (default: all)");
    add_game("For moves that come without their game (default: the bot's, else standard)");
    add_deal();
    add_text("--bot", "BOT", players_.bot,
             "The bot that estimates where the solver can't reach (default: master)");
    add_time_limit(analysis_.solver_seconds, "What the solver may spend on a move");
    add_threads();
    add_json();
  }

  int run() override {
    const Weights bot = players_.bot ? load_bot(*players_.bot) : master_bot();
    const Game given = game_for(game_name_, {}, players_);
    const ExecutionOptions execution = {.threads = execution_.threads};
    for_each_game([&](const GameRecord& record, const std::string& heading) {
      const Game game = record.game ? Game(*record.game) : given;
      if (game_name_ && !is_game_or_deal_of(game, given)) {
        throw InputError("this record has its own game, and --game is another", record.place);
      }
      const Line line = record.replay(game, deal_for(game));
      const std::vector<Review> reviews = review_game(game, line, bot, analysis_, execution);
      print_result(json_of(game, record, line, reviews),
                   heading + text_of(game, record, line, reviews));
    });
    return kSuccess;
  }

 private:
  // Calls visit(record, heading) for each game that is asked for.
  void for_each_game(
      const std::function<void(const GameRecord&, const std::string&)>& visit) const {
    if (file_.has_value() == has("--moves")) {
      throw InputError("give a file or --moves, and not both");
    }

    // A game is held back until the next shows that it needs a heading.
    GameRecord held = {.moves = moves_};
    int read = file_ ? 0 : 1;
    const auto heading = [&] { return fmt::format("{}Game {}: ", read > 1 ? "\n" : "", read); };
    const auto take = [&](const GameRecord& record) {
      if (read > 0 && !number_) visit(held, heading());
      held = record;
      return ++read != number_;
    };
    if (file_) read_records(*file_, take, print_note);
    if (number_ > read) {
      throw InputError(
          fmt::format("--number must be a whole number from 1 to {}, not '{}'", read, *number_));
    }
    visit(held, read > 1 && !number_ ? heading() : "");
  }

  std::optional<std::string> file_;
  std::optional<int> number_;
  AnalysisOptions analysis_ = {.solver_seconds = kHintSeconds};
};

const bool kReviewAdded =
    add_command<ReviewCommand>("review", "Say what each move of a game cost, and which was better");

}  // namespace
}  // namespace boxilies::cli
