#include "train/train.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "cli/command.h"
#include "cli/positions.h"
#include "cli/train_display.h"
#include "train/cluster_games.h"
#include "train/config_file.h"

namespace boxilies::cli {
namespace {

std::atomic<bool> asked_to_stop = false;

// The first signal asks the run to save and stop. A second one ends the program at once.
void stop_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { asked_to_stop = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

TrainRequest request_of(const Arguments& arguments) {
  TrainRequest request{.config = arguments.text("CONFIG"),
                       .out = arguments.text("--out"),
                       .resume = arguments.has("--resume"),
                       .init = arguments.text("--init")};
  for (const std::string& assignment : arguments.texts("--set")) {
    request.overrides.push_back(parse_override(assignment));
  }
  for (const std::string key : {"game", "seed", "threads"}) {
    if (const auto value = arguments.text("--" + key)) {
      request.overrides.push_back(single_setting(key, *value, "--" + key));
    }
  }
  return request;
}

int run_train(const Arguments& arguments) {
  TrainRequest request = request_of(arguments);
  stop_on(SIGINT);
  stop_on(SIGTERM);
  // Then a closed pipe or a limit on file size is a failed write, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  TrainDisplay display(arguments.has("--json"));
  TrainObserver observer = display.observer();
  observer.should_stop = [] { return asked_to_stop.load(); };
  if (const auto address = arguments.text("--ray")) {
    const char* const python = std::getenv("BOXILIES_PYTHON");
    request.make_game_source =
        cluster_games({*address, python != nullptr ? python : BOXILIES_PYTHON, observer.notice});
  }
  const TrainResult result = train(request, observer);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  display.summarise(result);
  return result.ending == TrainEnding::kStopped ? kFailure : kSuccess;
}

const bool kTrainAdded = add_command(
    {"train",
     "Learn a game from self-play",
     {{"CONFIG", "", "standard (the default), any-stones, four-by-four, smoke, or a file"},
      {"--out", "DIR", "The run's folder (default: a new one under runs/)"},
      {"--game", "GAME", "A preset or a game file (default: the config's)"},
      {"--seed", "N", "The same seed and threads give the same bot (default: 0)"},
      {"--threads", "N", "How many cores to use (default: all)"},
      {"--set", "KEY=VALUE", "Change a setting of the config; may be repeated", false, true},
      {"--resume", "", "Go on with the run in --out"},
      {"--init", "BOT", "Start from this bot's weights"},
      {"--ray", "ADDRESS", "Play the games on the Ray cluster at HOST:PORT, or auto"},
      json_option()},
     run_train});

}  // namespace
}  // namespace boxilies::cli
