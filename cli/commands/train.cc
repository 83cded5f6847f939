#include "train/train.h"

#include <climits>
#include <cstdlib>
#include <system_error>

#include "cli/command.h"
#include "cli/commands/train_display.h"
#include "cli/options.h"
#include "cli/training.h"
#include "train/cluster/cluster_games.h"

namespace boxilies::cli {
namespace {

int run_train(const Arguments& arguments) {
  TrainRequest request = train_request_of(arguments);
  request.resume = arguments.has("--resume");
  request.from = arguments.whole_number("--from", 0, INT_MAX);
  catch_stop_signals();

  TrainDisplay display(arguments.has("--json"));
  TrainObserver observer = display.observer();
  observer.check_cancelled = check_stop_signals;
  if (const auto address = arguments.text("--ray")) {
    const char* const python = std::getenv("BOXILIES_PYTHON");
    request.make_game_source =
        cluster_games({*address, python != nullptr ? python : BOXILIES_PYTHON, observer.notice});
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

const bool kTrainAdded =
    add_command({"train",
                 "Learn a game from self-play",
                 {kConfigOption,
                  {"--out", "DIR", "The run's folder (default: a new one under runs/)"},
                  kConfigGameOption,
                  {"--seed", "N", "The same seed gives the same bot (default: 0)"},
                  kCoresOption,
                  kSetOption,
                  {"--resume", "", "Go on with the run in --out"},
                  {"--from", "N", "With --resume: go back to the checkpoint of iteration N"},
                  kInitOption,
                  {"--ray", "ADDRESS", "Play the games on the Ray cluster at HOST:PORT, or auto"},
                  kJsonOption},
                 run_train});

}  // namespace
}  // namespace boxilies::cli
