#include "train/run/monitor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/players/any_game.h"
#include "agents/players/baselines.h"
#include "agents/players/levels.h"
#include "evaluate/grades/positions.h"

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

PlayerFactory careful_player(const Game& game) { return level_player(game, kCarefulLongEndgame); }

}  // namespace

Monitor::Monitor(Games games, double effort, CancelCheck check_cancelled, int threads)
    : set_(std::move(games)),
      size_(std::min(1.0, 9.0 / set_.usual_length())),
      execution_{.threads = threads, .check_cancelled = std::move(check_cancelled)},
      effort_(effort),
      // A game costs its moves times their choices.
      games_(scaled(kMonitorGames, effort * std::pow(size_, 2), 4)),
      ladder_{player_over(set_, random_player), player_over(set_, greedy_player),
              player_over(set_, careful_player)} {}

Estimate Monitor::keeps_win(const PlayerFactory& player) {
  if (!test_set_) {
    test_set_.emplace(set_, random_positions(set_, scaled(kMonitorPositions, effort_, 50),
                                             execution_, kMonitorSolving * std::min(effort_, 1.0))
                                .lines);
  }
  return test_set_->grade(player, 0, execution_).overall.keeps_win;
}

void Monitor::prepare() {
  if (ladder_matches_.size() + 1 == ladder_.size()) return;
  ladder_matches_.clear();
  for (int rung = 1; rung < std::ssize(ladder_); ++rung) {
    // An error here would shift every rating of the run, so these matches are longer.
    ladder_matches_.push_back(
        {rung, rung - 1,
         play_match(set_, ladder_[rung], ladder_[rung - 1], {4 * games_}, execution_)});
  }
}

Match Monitor::match_against_top(const PlayerFactory& player) const {
  return play_match(set_, player, ladder_.back(),
                    {scaled(kMarginGames, effort_ * std::pow(size_, 1.5), 12)}, execution_);
}

Strength Monitor::measure_margin(const Weights& weights, const Backend& backend) const {
  return {.mean_margin = match_against_top(backend.player(weights, set_, 0)).margin()};
}

Strength Monitor::measure_unrated(const Weights& weights, const Backend& backend) {
  Strength strength = measure_margin(weights, backend);
  strength.keeps_win_bare = keeps_win(backend.player(weights, set_, 0));
  strength.keeps_win_search = keeps_win(backend.player(weights, set_, kMonitorSimulations));
  return strength;
}

Strength Monitor::measure(const Weights& weights, const Backend& backend) {
  prepare();
  const PlayerFactory bare = backend.player(weights, set_, 0);
  const int bot = static_cast<int>(ladder_.size());
  std::vector<Pairing> pairings = ladder_matches_;
  for (int rung = 0; rung < bot - 1; ++rung) {
    pairings.push_back({bot, rung, play_match(set_, bare, ladder_[rung], {games_}, execution_)});
  }
  pairings.push_back({bot, bot - 1, match_against_top(bare)});
  return {pairings.back().match.margin(), fit_elo(bot + 1, pairings, 0)[bot], keeps_win(bare),
          keeps_win(backend.player(weights, set_, kMonitorSimulations))};
}

bool is_graded_alike(const Games& one, const Games& other) {
  return one.size() || other.size() ? one.spec() == other.spec()
                                    : one.examples() == other.examples();
}

RunMonitor::RunMonitor(const Games& games, double effort, const CancelCheck& check_cancelled,
                       int threads)
    : games_(games) {
  if (const std::optional<Games> unseen = games.unseen()) {
    unseen_.emplace(*unseen, effort, check_cancelled, threads);
  }
  if (games.size()) {
    monitors_.emplace_back(games, effort, check_cancelled, threads);
    return;
  }
  for (const GameSpec& game : games.examples()) {
    monitors_.emplace_back(Games(Game(game)).in(games.frame()), effort, check_cancelled, threads);
  }
}

Strength RunMonitor::measure(const Weights& weights, const Backend& backend, bool only_margin) {
  Strength strength = only_margin ? monitors_[0].measure_margin(weights, backend)
                                  : monitors_[0].measure(weights, backend);
  if (unseen_) {
    const Strength other = only_margin ? unseen_->measure_margin(weights, backend)
                                       : unseen_->measure_unrated(weights, backend);
    strength.unseen_margin = other.mean_margin;
    strength.unseen_keeps_win_bare = other.keeps_win_bare;
    strength.unseen_keeps_win_search = other.keeps_win_search;
  }
  if (games_.size()) return strength;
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

std::vector<BaselineMatch> play_baselines(const Weights& weights, const Backend& backend,
                                          int threads) {
  const Games game = own_games(weights);
  const PlayerFactory bot = backend.player(weights, game, kBaselineSimulations);
  // The opponents vary the games by themselves. Random openings would hand out lost positions.
  const MatchOptions options{.games = game.largest().length() <= 16 ? 100 : 20, .opening_plies = 0};
  std::vector<BaselineMatch> matches;
  for (const char* const opponent : {"random", "greedy", "rollout:400"}) {
    const PlayerFactory other = load_player(parse_built_in(opponent), game);
    matches.push_back({opponent, play_match(game, bot, other, options, {.threads = threads})});
  }
  return matches;
}

}  // namespace boxilies
