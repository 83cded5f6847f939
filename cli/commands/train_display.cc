#include "cli/commands/train_display.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>

#include "agents/evaluation/json.h"
#include "agents/evaluation/text.h"
#include "agents/network/bot_file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "train/run/files.h"
#include "train/run/monitor.h"

namespace boxilies::cli {
namespace {

constexpr int kBarCells = 24;
constexpr double kSecondsBetweenLines = 30;

std::string duration_text(double seconds) {
  const std::int64_t whole = std::llround(seconds);
  if (whole < 100) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

int percent_done(const Totals& totals, const TrainConfig& config) {
  return 100 * totals.iterations / config.iterations;
}

std::string status_text(const MetricsRow& row) {
  std::string text;
  if (row.losses) text += fmt::format("  loss {:.3f}", row.losses->policy + row.losses->value);
  if (!row.strength) return text;
  const auto& [lead, elo, bare, search, leads] = *row.strength;
  if (bare.samples > 0) {
    text += fmt::format("  keeps the win {:.1f}% bare, {:.1f}% with search", 100 * bare.value,
                        100 * search.value);
  }
  if (elo.samples > 0) text += fmt::format("  Elo {:.0f}", elo.value);
  if (leads.empty()) return text + fmt::format("  lead {:+.1f}", lead.value);
  text += "  lead";
  for (const auto& [side, on_board] : leads) {
    text += fmt::format(" {0}x{0} {1:+.1f}", side, on_board.value);
  }
  return text;
}

// A folder that is called `easy` or `-a` must not be taken for a level or an option.
std::string folder_word(const std::filesystem::path& folder) {
  const std::string name = folder.string();
  return shell_word(names_bot(name) && !name.starts_with('-') ? name : "./" + name);
}

std::string resume_command(const std::filesystem::path& folder) {
  return fmt::format("{} train --resume --out {}", program_name(), folder_word(folder));
}

std::string ending_text(const TrainResult& result) {
  const Totals& totals = result.totals;
  const std::string ending =
      result.ending == TrainEnding::kFinished
          ? fmt::format("Trained on {} games in {}.", totals.games, duration_text(totals.seconds))
          : fmt::format(
                "{} after iteration {} of {}, and saved.",
                result.ending == TrainEnding::kStopped ? "Stopped" : "Reached the time limit",
                totals.iterations, result.config.iterations);
  return fmt::format("\n{}\n  Bot     {}\n  Report  {}", ending,
                     (result.folder / kBotFileName).string(),
                     (result.folder / kReportFileName).string());
}

std::string matches_text(const std::vector<BaselineMatch>& matches) {
  std::string text =
      fmt::format("\nWins-draws-losses with {} simulations a move:\n  {:<14}{:<15}{}",
                  kBaselineSimulations, "against", "moving first", "moving second");
  for (const auto& [opponent, match] : matches) {
    text += fmt::format("\n  {:<14}{:<15}{}", opponent, record_text(match.by_seat[0]),
                        record_text(match.by_seat[1]));
  }
  return text;
}

std::string next_step_text(const TrainResult& result) {
  if (result.ending != TrainEnding::kFinished) {
    return "\nTo go on:\n  " + resume_command(result.folder);
  }
  return fmt::format(
      "\nNext, ask for a move, play it in a browser, or check it against the truth:\n"
      "  {0} move {1}\n  {0} serve {1}\n  {0} eval {1}",
      program_name(), folder_word(result.folder));
}

bool can_redraw(std::FILE* stream) {
  const char* const kind = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// A line that wraps can't be drawn over.
std::size_t columns_of(std::FILE* stream) {
  winsize size{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

Json summary_json(const TrainResult& result, const std::vector<BaselineMatch>& matches) {
  Json json = {{"out", result.folder.string()},
               {"bot", (result.folder / kBotFileName).string()},
               {"finished", result.ending == TrainEnding::kFinished},
               {"iterations", result.totals.iterations},
               {"games", result.totals.games},
               {"seconds", result.totals.seconds},
               {"baselines", Json::object()}};
  for (const auto& [opponent, match] : matches) {
    json["baselines"][opponent] = {{"first", json_of(match.by_seat[0])},
                                   {"second", json_of(match.by_seat[1])}};
  }
  return json;
}

}  // namespace

TrainDisplay::TrainDisplay(bool json)
    : json_(json), stream_(json ? stderr : stdout), is_terminal_(can_redraw(stream_)) {}

TrainObserver TrainDisplay::observer() {
  return {.notice =
              [this](const std::string& text) {
                clear_bar();
                std::fputs(("note: " + text + "\n").c_str(), stderr);
              },
          .started = std::bind_front(&TrainDisplay::start, this),
          .progress = std::bind_front(&TrainDisplay::show, this)};
}

void TrainDisplay::start(const std::filesystem::path& folder, const TrainConfig& config,
                         const Totals& totals) {
  folder_ = folder;
  config_ = config;
  at_start_ = totals;
  last_line_seconds_ = totals.seconds;
  if (totals.iterations >= config.iterations) return;
  const int threads = thread_count(config);
  const std::string where =
      fmt::format("{} on {} thread{}", folder.string(), threads, threads == 1 ? "" : "s");
  print_line(totals.iterations == 0
                 ? fmt::format("Training in {}: {} iterations of {} games", where,
                               config.iterations, config.games_per_iteration)
                 : fmt::format("Resuming {} after iteration {} of {}", where, totals.iterations,
                               config.iterations));
  if (is_terminal_) show_bar(totals, "starting");
}

void TrainDisplay::show(const MetricsRow& row) {
  const Totals& totals = row.totals;
  const double spent = totals.seconds - at_start_.seconds;
  double left =
      spent / (totals.iterations - at_start_.iterations) * (config_.iterations - totals.iterations);
  if (config_.time_limit > 0) left = std::clamp(config_.time_limit - spent, 0.0, left);

  if (row.strength ||
      (!is_terminal_ && totals.seconds > last_line_seconds_ + kSecondsBetweenLines)) {
    last_line_seconds_ = totals.seconds;
    print_line(fmt::format("{:3}% {:>5}{}{}", percent_done(totals, config_),
                           duration_text(totals.seconds), status_text(row),
                           is_terminal_ || left == 0 ? "" : "  " + duration_text(left) + " left"));
  }
  if (is_terminal_) {
    show_bar(totals, fmt::format("{} left  {} games", duration_text(left), totals.games));
  }
}

void TrainDisplay::show_bar(const Totals& totals, const std::string& status) {
  const int percent = percent_done(totals, config_);
  const std::string bar =
      fmt::format("[{:<{}}] {:3}%  {}", std::string(percent * kBarCells / 100, '#'), kBarCells,
                  percent, status);
  std::fputs(("\r" + bar.substr(0, columns_of(stream_) - 1) + "\x1b[K").c_str(), stream_);
  std::fflush(stream_);
  bar_shown_ = true;
}

// A reader that has gone away is no reason to end a run, so errors are left for main() to find.
void TrainDisplay::print_line(const std::string& line) {
  clear_bar();
  std::fputs((line + "\n").c_str(), stream_);
  std::fflush(stream_);
}

void TrainDisplay::clear_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\x1b[K", stream_);
}

void TrainDisplay::summarise(const TrainResult& result, bool in_a_hurry) {
  clear_bar();
  if (!json_) print_line(ending_text(result));
  std::vector<BaselineMatch> matches;
  if (!in_a_hurry) matches = play_baselines(result.weights, thread_count(result.config));
  if (json_) {
    print_json(summary_json(result, matches));
    return;
  }
  if (!matches.empty()) print_line(matches_text(matches));
  print_line(next_step_text(result));
}

std::string TrainDisplay::advice_after_failure() const {
  return folder_.empty() ? "" : ". Once that is put right, go on with: " + resume_command(folder_);
}

}  // namespace boxilies::cli
