#include "train/train.h"

#include <climits>
#include <system_error>

#include "cli/commands/train_display.h"
#include "cli/models.h"
#include "cli/training.h"
#include "train/cluster/cluster_games.h"

namespace boxilies::cli {
namespace {

class TrainCommand : public TrainingCommand {
 public:
  explicit TrainCommand(CLI::App& parser) : TrainingCommand(parser) {
    add_text("--out", "DIR", request_.out, "The run's folder (default: a new one under runs/)");
    add_settings("The same seed gives the same bot (default: 0)");
    parser.add_flag("--resume", request_.resume, "Go on with the run in --out");
    add_number("--from", "N", request_.from, 0, INT_MAX,
               "With --resume: go back to the checkpoint of iteration N");
    add_text("--ray", "ADDRESS", ray_, "Play the games on the Ray cluster at HOST:PORT, or auto");
    add_json();
  }

  int run() override {
    TrainRequest request = train_request();
    catch_stop_signals();

    TrainDisplay display(json_, named_code());
    TrainObserver observer = display.observer();
    observer.check_cancelled = check_stop_signals;
    if (ray_) {
      request.make_game_source = cluster_games({*ray_, python_program(), observer.notice});
    }
    TrainResult result;
    try {
      result = train(request, observer);
    } catch (const std::system_error& error) {
      throw std::runtime_error(error.what() + display.advice_after_failure());
    }
    release_stop_signals();
    display.summarise(result, is_asked_to_stop());
    return result.ending == TrainEnding::kStopped ? kFailure : kSuccess;
  }

 private:
  std::optional<std::string> ray_;
};

const bool kTrainAdded = add_command<TrainCommand>("train", "Learn a game from self-play");

}  // namespace
}  // namespace boxilies::cli
