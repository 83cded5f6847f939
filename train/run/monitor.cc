#include "train/run/monitor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/io/names.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/levels.h"
#include "evaluate/grades/grade.h"

namespace boxilies {
namespace {

// At an effort of 1.
constexpr double kMonitorPositions = 1500;
constexpr double kMonitorGames = 160;    // Against each opponent, on nine cells.
constexpr double kMarginGames = 480;     // Against the strongest.
constexpr double kMonitorSolving = 2e5;  // Of one position: from the third move on 3×3.

int scaled(double amount, double effort, int least) {
  return static_cast<int>(std::clamp(amount * effort, static_cast<double>(least), 1e6));
}

std::vector<Line> monitor_positions(const Game& game, double effort,
                                    const ExecutionOptions& execution) {
  const int first_ply = first_solvable_ply(game, kMonitorSolving * std::min(effort, 1.0));
  return random_positions(game, first_ply, scaled(kMonitorPositions, effort, 50), execution);
}

}  // namespace

Monitor::Monitor(const Game& game, double effort, CancelCheck check_cancelled)
    : game_(game),
      execution_{.check_cancelled = std::move(check_cancelled)},
      effort_(effort),
      // A game costs its moves times their choices.
      games_(scaled(kMonitorGames, effort * std::pow(std::min(1.0, 9.0 / game.length()), 2), 4)),
      ladder_{random_player(game), greedy_player(game), level_player(game, kCarefulLongEndgame)} {}

void Monitor::prepare() {
  if (test_set_) return;
  ladder_matches_.clear();
  for (int rung = 1; rung < std::ssize(ladder_); ++rung) {
    // An error here would shift every rating of the run, so these matches are longer.
    ladder_matches_.push_back(
        {rung, rung - 1,
         play_match(game_, ladder_[rung], ladder_[rung - 1], {4 * games_}, execution_)});
  }
  test_set_.emplace(game_, monitor_positions(game_, effort_, execution_));
}

Match Monitor::match_against_top(const PlayerFactory& player) const {
  return play_match(
      game_, player, ladder_.back(),
      {scaled(kMarginGames, effort_ * std::pow(std::min(1.0, 9.0 / game_.length()), 1.5), 12)},
      execution_);
}

Strength Monitor::measure_margin(const Weights& weights, const Backend& backend) const {
  return {.mean_margin = match_against_top(backend.player(weights, game_, 0)).margin()};
}

Strength Monitor::measure(const Weights& weights, const Backend& backend) {
  prepare();
  const PlayerFactory bare = backend.player(weights, game_, 0);
  const int bot = static_cast<int>(ladder_.size());
  std::vector<Pairing> pairings = ladder_matches_;
  for (int rung = 0; rung < bot - 1; ++rung) {
    pairings.push_back({bot, rung, play_match(game_, bare, ladder_[rung], {games_}, execution_)});
  }
  pairings.push_back({bot, bot - 1, match_against_top(bare)});
  const auto keeps_win = [&](const PlayerFactory& player) {
    return test_set_->grade(player, 0, execution_).overall.keeps_win;
  };
  return {pairings.back().match.margin(), fit_elo(bot + 1, pairings, 0)[bot], keeps_win(bare),
          keeps_win(backend.player(weights, game_, kMonitorSimulations))};
}

RunMonitor::RunMonitor(const Games& games, double effort, const CancelCheck& check_cancelled)
    : games_(games) {
  for (const GameSpec& game : games.examples()) {
    monitors_.emplace_back(Game(game), effort, check_cancelled);
  }
}

Strength RunMonitor::measure(const Weights& weights, const Backend& backend, bool only_margin) {
  Strength strength = only_margin ? monitors_[0].measure_margin(weights, backend)
                                  : monitors_[0].measure(weights, backend);
  if (games_.is_one()) return strength;  // There is nothing to break down.
  const std::vector<GameSpec> examples = games_.examples();
  const auto boards = static_cast<double>(examples.size());
  Estimate mean;
  double below = 0;
  double above = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const Estimate mean_margin =
        i == 0 ? strength.mean_margin : monitors_[i].measure_margin(weights, backend).mean_margin;
    strength.board_margins[examples[i].columns] = mean_margin;
    mean.value += mean_margin.value / boards;
    mean.samples += mean_margin.samples;
    below = std::hypot(below, (mean_margin.value - mean_margin.low) / boards);
    above = std::hypot(above, (mean_margin.high - mean_margin.value) / boards);
  }
  strength.mean_margin = {mean.value, mean.value - below, mean.value + above, mean.samples};
  return strength;
}

std::vector<BaselineMatch> play_baselines(const Weights& weights, int threads) {
  const Game game(weights.game);
  const PlayerFactory bot = bot_player(weights, game, {kBaselineSimulations});
  // The opponents vary the games by themselves. Random openings would hand out lost positions.
  const MatchOptions options{.games = game.length() <= 16 ? 100 : 20, .opening_plies = 0};
  std::vector<BaselineMatch> matches;
  for (const char* const opponent : {"random", "greedy", "rollout:400"}) {
    const PlayerFactory other = load_player(parse_built_in(opponent), game);
    matches.push_back({opponent, play_match(game, bot, other, options, {.threads = threads})});
  }
  return matches;
}

}  // namespace boxilies
