#include "train/report/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace boxilies {
namespace {

constexpr int kBarCells = 24;
constexpr double kSecondsBetweenLines = 30;

int percent_done(const Totals& totals, const TrainConfig& config) {
  return 100 * totals.iterations / config.iterations;
}

std::string status_text(const MetricsRow& row, bool is_one_game) {
  std::string text;
  if (row.losses) text += fmt::format("  loss {:.3f}", row.losses->policy + row.losses->value);
  if (!row.strength) return text;
  const auto& [mean_margin, elo, bare, search, board_margins, unseen_margin, unseen_bare,
               unseen_search] = *row.strength;
  if (unseen_margin.samples > 0) {
    text += "  seen/unseen games:";
    if (bare.samples > 0 && unseen_bare.samples > 0) {
      text += fmt::format(" keeps the win {:.1f}/{:.1f}% bare, {:.1f}/{:.1f}% with search,",
                          100 * bare.value, 100 * unseen_bare.value, 100 * search.value,
                          100 * unseen_search.value);
    }
    return text + fmt::format(" margin {:+.1f}/{:+.1f}", mean_margin.value, unseen_margin.value);
  }
  if (bare.samples > 0) {
    text += fmt::format("  keeps the win {:.1f}% bare, {:.1f}% with search", 100 * bare.value,
                        100 * search.value);
    if (is_one_game) text += fmt::format(", of {} positions", bare.samples);
  }
  if (elo.samples > 0) text += fmt::format("  Elo {:.0f}", elo.value);
  if (board_margins.empty()) return text + fmt::format("  margin {:+.1f}", mean_margin.value);
  text += "  margin";
  for (const auto& [side, on_board] : board_margins) {
    text += fmt::format(" {0}x{0} {1:+.1f}", side, on_board.value);
  }
  return text;
}

}  // namespace

std::string duration_text(double seconds) {
  const std::int64_t whole = std::llround(seconds);
  if (whole < 100) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::function<int()> columns_of_terminal(int descriptor) {
  const char* const kind = std::getenv("TERM");
  if (::isatty(descriptor) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) {
    return nullptr;
  }
  return [descriptor] {
    winsize size{};
    return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  };
}

void Progress::start(const std::filesystem::path& folder, const TrainConfig& config,
                     const Totals& totals) {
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
  if (screen_.columns) show_bar(totals, "starting");
}

void Progress::show(const MetricsRow& row) {
  const Totals& totals = row.totals;
  const double spent = totals.seconds - at_start_.seconds;
  double left =
      spent / (totals.iterations - at_start_.iterations) * (config_.iterations - totals.iterations);
  if (config_.time_limit > 0) left = std::clamp(config_.time_limit - spent, 0.0, left);

  if (row.strength ||
      (!screen_.columns && totals.seconds > last_line_seconds_ + kSecondsBetweenLines)) {
    last_line_seconds_ = totals.seconds;
    print_line(
        fmt::format("{:3}% {:>5}{}{}", percent_done(totals, config_), duration_text(totals.seconds),
                    status_text(row, config_.games.is_one()),
                    screen_.columns || left == 0 ? "" : "  " + duration_text(left) + " left"));
  }
  if (screen_.columns) {
    show_bar(totals, fmt::format("{} left  {} games", duration_text(left), totals.games));
  }
}

void Progress::show_bar(const Totals& totals, const std::string& status) {
  const int percent = percent_done(totals, config_);
  const std::string bar =
      fmt::format("[{:<{}}] {:3}%  {}", std::string(percent * kBarCells / 100, '#'), kBarCells,
                  percent, status);
  screen_.write("\r" + bar.substr(0, screen_.columns() - 1) + "\x1b[K");
  bar_shown_ = true;
}

void Progress::print_line(const std::string& line) {
  clear_bar();
  screen_.write(line + "\n");
}

void Progress::clear_bar() {
  if (std::exchange(bar_shown_, false)) screen_.write("\r\x1b[K");
}

}  // namespace boxilies
