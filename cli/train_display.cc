#include "cli/train_display.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "agents/network/bot_file.h"
#include "cli/command.h"
#include "cli/positions.h"
#include "train/baseline_matches.h"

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

std::string status_text(const MetricsRow& row) {
  std::string text;
  if (row.losses) text += fmt::format("  loss {:.3f}", row.losses->policy + row.losses->value);
  if (!row.strength) return text;
  if (row.strength->keeps_win_bare && row.strength->keeps_win_search) {
    text += fmt::format("  keeps the win {:.1f}% bare, {:.1f}% with search",
                        100 * *row.strength->keeps_win_bare, 100 * *row.strength->keeps_win_search);
  }
  return text + fmt::format("  Elo {:.0f}", row.strength->elo);
}

std::string record_text(const Record& record) {
  return fmt::format("{}-{}-{}", record.wins, record.draws, record.losses);
}

Json record_json(const Record& record) {
  return {{"wins", record.wins}, {"draws", record.draws}, {"losses", record.losses}};
}

std::string summary_text(const TrainResult& result, const std::vector<BaselineMatch>& matches) {
  const std::string folder = shell_word(result.folder.string());
  const bool finished = result.ending == TrainEnding::kFinished;
  std::string text =
      finished ? fmt::format("\nTrained on {} games in {}.\n", result.totals.games,
                             duration_text(result.totals.seconds))
               : fmt::format(
                     "\n{} after iteration {} of {}, and saved.\n",
                     result.ending == TrainEnding::kStopped ? "Stopped" : "Reached the time limit",
                     result.totals.iterations, result.config.iterations);
  text += fmt::format("  Bot     {}\n  Report  {}\n", (result.folder / kBotFileName).string(),
                      (result.folder / "report.html").string());
  if (!matches.empty()) {
    text += fmt::format("\nWins-draws-losses with {} simulations a move:\n  {:<14}{:<15}{}\n",
                        kBaselineSimulations, "against", "moving first", "moving second");
  }
  for (const auto& [opponent, match] : matches) {
    text += fmt::format("  {:<14}{:<15}{}\n", opponent, record_text(match.by_seat[0]),
                        record_text(match.by_seat[1]));
  }
  if (!finished) {
    return text + fmt::format("\nTo go on:\n  {} train --resume --out {}", program_name(), folder);
  }
  return text +
         fmt::format(
             "\nNext, play it or check it against the truth:\n  {0} serve {1}\n  {0} eval {1}",
             program_name(), folder);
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
    json["baselines"][opponent] = {{"first", record_json(match.by_seat[0])},
                                   {"second", record_json(match.by_seat[1])}};
  }
  return json;
}

}  // namespace

TrainDisplay::TrainDisplay(bool json)
    : json_(json),
      stream_(json ? stderr : stdout),
      is_terminal_(::isatty(::fileno(stream_)) != 0) {}

TrainObserver TrainDisplay::observer() {
  return {.notice = [](const std::string& text) { fmt::print(stderr, "note: {}\n", text); },
          .started =
              [this](const std::filesystem::path& folder, const TrainConfig& config,
                     const Totals& totals) {
                config_ = config;
                at_start_ = totals;
                last_line_seconds_ = totals.seconds;
                const int threads = thread_count(config);
                print_line(fmt::format("{} {} on {} thread{}: iteration {} of {}, {} games each",
                                       totals.iterations == 0 ? "Training in" : "Resuming",
                                       folder.string(), threads, threads == 1 ? "" : "s",
                                       std::min(totals.iterations + 1, config.iterations),
                                       config.iterations, config.games_per_iteration));
              },
          .progress = [this](const MetricsRow& row) { show(row); }};
}

void TrainDisplay::show(const MetricsRow& row) {
  const Totals& totals = row.totals;
  const double spent = totals.seconds - at_start_.seconds;
  double left =
      spent / (totals.iterations - at_start_.iterations) * (config_.iterations - totals.iterations);
  if (config_.time_limit > 0) left = std::clamp(config_.time_limit - spent, 0.0, left);
  const double share = 1.0 * totals.iterations / config_.iterations;

  if (row.strength ||
      (!is_terminal_ && totals.seconds > last_line_seconds_ + kSecondsBetweenLines)) {
    last_line_seconds_ = totals.seconds;
    print_line(fmt::format("{:3.0f}% {:>5}{}", 100 * share, duration_text(totals.seconds),
                           status_text(row)));
  }
  if (!is_terminal_) return;
  const auto filled = static_cast<std::size_t>(share * kBarCells);
  std::fputs(fmt::format("\r[{:<{}}] {:3.0f}%  {} left  {} games\x1b[K", std::string(filled, '#'),
                         kBarCells, 100 * share, duration_text(left), totals.games)
                 .c_str(),
             stream_);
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

void TrainDisplay::summarise(const TrainResult& result) {
  clear_bar();
  const std::vector<BaselineMatch> matches =
      result.ending == TrainEnding::kStopped
          ? std::vector<BaselineMatch>()
          : play_baselines(result.weights, thread_count(result.config));
  json_ ? print_json(summary_json(result, matches)) : print_line(summary_text(result, matches));
}

}  // namespace boxilies::cli
