#include "train/run/monitor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/evaluation/grade.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/levels.h"
#include "agents/players/names.h"

namespace boxilies {
namespace {

// At an effort of 1.
constexpr double kMonitorPositions = 1500;
constexpr double kMonitorGames = 160;    // Against each opponent, on nine cells.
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
      test_set_(game, monitor_positions(game, effort, execution_)),
      // A game costs its moves times their choices.
      match_{scaled(kMonitorGames, effort * std::pow(std::min(1.0, 9.0 / game.length()), 2), 4)},
      ladder_{random_player(game), greedy_player(game), level_player(game, kCarefulLongEndgame)} {
  // An error here would shift every rating of the run, so these matches are longer.
  const MatchOptions longer = {4 * match_.games};
  for (int rung = 1; rung < std::ssize(ladder_); ++rung) {
    ladder_matches_.push_back(
        {rung, rung - 1, play_match(game_, ladder_[rung], ladder_[rung - 1], longer, execution_)});
  }
}

Strength Monitor::measure(const Weights& weights) {
  const PlayerFactory bare = bot_player(weights, game_, 0);
  const int bot = static_cast<int>(ladder_.size());
  std::vector<Pairing> pairings = ladder_matches_;
  for (int rung = 0; rung < bot; ++rung) {
    pairings.push_back({bot, rung, play_match(game_, bare, ladder_[rung], match_, execution_)});
  }
  const auto keeps_win = [&](const PlayerFactory& player) {
    return test_set_.grade(player, 0, execution_).overall.keeps_win;
  };
  const double elo = fit_elo(bot + 1, pairings, 0)[bot].value;
  const Estimate share = keeps_win(bare);
  if (share.samples == 0) return {.elo = elo};
  return {share.value, keeps_win(bot_player(weights, game_, kMonitorSimulations)).value, elo,
          share.samples};
}

std::vector<BaselineMatch> play_baselines(const Weights& weights, int threads) {
  const Game game(weights.game);
  const PlayerFactory bot = bot_player(weights, game, kBaselineSimulations);
  // The opponents vary the games by themselves. Random openings would hand out lost positions.
  const MatchOptions options{.games = game.length() <= 16 ? 100 : 20, .opening_plies = 0};
  std::vector<BaselineMatch> matches;
  for (const char* const opponent : {"random", "greedy", "rollout:400"}) {
    matches.push_back({opponent, play_match(game, bot, named_player(opponent, game), options,
                                            {.threads = threads})});
  }
  return matches;
}

}  // namespace boxilies
