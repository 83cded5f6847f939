#include "train/train.h"

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <system_error>

#include "cli/command.h"
#include "cli/commands/train_display.h"
#include "cli/options.h"
#include "train/cluster/cluster_games.h"
#include "train/config/config_file.h"

namespace boxilies::cli {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};
// `timeout` and some terminals send one signal twice, so only a later one insists.
constexpr std::int64_t kPatienceMilliseconds = 1000;

std::atomic<std::int64_t> asked_to_stop_at = 0;

// The first signal asks the run to save and stop. One that insists ends the program at once.
void on_stop_signal(int signal) {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000 + 1;
  std::int64_t first = 0;
  if (asked_to_stop_at.compare_exchange_strong(first, now)) return;
  if (now - first < kPatienceMilliseconds) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : kStopSignals) {
    // As nohup leaves it.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

TrainRequest request_of(const Arguments& arguments) {
  TrainRequest request{.config = arguments.text("CONFIG"),
                       .out = arguments.text("--out"),
                       .resume = arguments.has("--resume"),
                       .from = arguments.whole_number("--from", 0, INT_MAX),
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
  handle_stop_signals(on_stop_signal);
  // Then a closed pipe or a limit on file size is a failed write, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  TrainDisplay display(arguments.has("--json"));
  TrainObserver observer = display.observer();
  observer.check_cancelled = [] {
    if (asked_to_stop_at != 0) throw Cancelled();
  };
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
  if (asked_to_stop_at == 0) handle_stop_signals(SIG_DFL);
  display.summarise(result, asked_to_stop_at != 0);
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
      {"--from", "N", "With --resume: go back to the checkpoint of iteration N"},
      {"--init", "BOT", "Start from this bot's weights"},
      {"--ray", "ADDRESS", "Play the games on the Ray cluster at HOST:PORT, or auto"},
      kJsonOption},
     run_train});

}  // namespace
}  // namespace boxilies::cli
