#include "cli/training.h"

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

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

void set_handler(void (*handler)(int)) {
  for (const int signal : kStopSignals) {
    // As nohup leaves it.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

TrainRequest train_request_of(const Arguments& arguments) {
  TrainRequest request{.config = arguments.text("CONFIG"),
                       .out = arguments.text("--out"),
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

void catch_stop_signals() {
  set_handler(on_stop_signal);
  // Then a closed pipe is a failed write, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
}

void release_stop_signals() {
  if (!is_asked_to_stop()) set_handler(SIG_DFL);
}

bool is_asked_to_stop() { return asked_to_stop_at != 0; }

void check_stop_signals() {
  if (is_asked_to_stop()) throw Cancelled();
}

}  // namespace boxilies::cli
