#include "cli/training.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "agents/io/names.h"
#include "cli/models.h"
#include "train/config/config_file.h"
#include "train/config/player_names.h"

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

void TrainingCommand::add_settings(const char* seed_help) {
  add_text("CONFIG", "", request_.config,
           "standard (the default), any-board, any-stones, four-by-four, large, smoke, or a file");
  add_text("--game", "GAME", settings_["game"],
           "A preset or a game file; or a set: any, or a list such as standard,ring (default: the "
           "config's)");
  add_text("--seed", "N", settings_["seed"], seed_help);
  add_text("--threads", "N", settings_["threads"], "How many cores to use (default: all)");
  add_list("--set", "KEY=VALUE", assignments_, "Change a setting of the config; may be repeated");
  add_text("--init", "BOT", init_, "Start from this bot's weights");
  add_text("--model", "FILE.py:NAME", model_, "Train the module that NAME(game) makes");
  add_list("--opponent", "PLAYER", opponents_,
           "Play some games against this player, or `past` checkpoints; may be repeated");
  add_text("--teacher", "PLAYER", settings_["teacher"],
           "Learn from this player's games, in place of self-play");
}

TrainRequest TrainingCommand::train_request() const {
  TrainRequest request = request_;
  for (const std::string& text : assignments_) request.overrides.push_back(parse_override(text));
  for (const auto& [key, value] : settings_) {
    if (value) request.overrides.push_back(single_setting(key, *value, "--" + key));
  }
  if (init_) request.init = std::filesystem::path(*init_);
  if (model_) request.make_backend = model_host().trained(*model_);
  Words players = opponents_;
  if (!players.empty()) {
    request.overrides.push_back(single_setting("opponents", setting_text(players), "--opponent"));
  }
  if (const auto& teacher = settings_.at("teacher")) players.push_back(*teacher);
  for (const std::string& name : players) {
    if (!names_code(name)) continue;
    PlayerOptions options;
    options.solver_limits.check_cancelled = check_stop_signals;
    const PlayerSpec spec = parse_player(name, options);
    if (!spec.model.empty()) model_host();
    request.players[name].make = [spec](const Games& games) { return load_player(spec, games); };
  }
  return request;
}

NamedCode TrainingCommand::named_code() const {
  NamedCode code = {model_, model_ ? " --model " + shell_word(*model_) : ""};
  if (std::ranges::any_of(opponents_, names_code)) {
    for (const std::string& name : opponents_) code.options += " --opponent " + shell_word(name);
  }
  if (const auto& teacher = settings_.at("teacher"); teacher && names_code(*teacher)) {
    code.options += " --teacher " + shell_word(*teacher);
  }
  return code;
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
