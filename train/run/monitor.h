#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluate/grades/test_set.h"
#include "evaluate/matches/match.h"
#include "evaluate/matches/ratings.h"
#include "train/backend.h"

namespace boxilies {

inline constexpr int kMonitorSimulations = 32;

// A figure that was not measured has no samples.
struct Strength {
  // The bare network's mean margin against a careful player. Unlike a share of wins it has no
  // ceiling short of perfect play, so it is the learning curve.
  Estimate mean_margin;
  Estimate elo;  // Of the bare network. Random play is 0.
  // Absent if no position that the solver can reach has a win to throw away.
  Estimate keeps_win_bare;
  Estimate keeps_win_search;  // With kMonitorSimulations.
  // Of a run that draws its games: the mean margin on square boards, by their side. `mean_margin`
  // is then their mean, and the other figures are for the first.
  std::map<int, Estimate> board_margins;

  bool operator==(const Strength&) const = default;
};

// Lets a run grade itself, always on the same positions and against the same opponents. On a board
// beyond the solver the positions are from the late game. A result depends only on the game, the
// effort and the weights. It all runs on the caller's thread, and nothing here reaches the learner.
class Monitor {
 public:
  // The work grows in step with `effort`, where 1 suits a run of a minute.
  explicit Monitor(const Game& game, double effort = 1,
                   CancelCheck check_cancelled = never_cancelled);

  Strength measure(const Weights& weights, const Backend& backend = KernelBackend());
  // Only the mean margin, which is quicker.
  Strength measure_margin(const Weights& weights, const Backend& backend = KernelBackend()) const;

 private:
  Match match_against_top(const PlayerFactory& player) const;
  void prepare();

  Game game_;
  ExecutionOptions execution_;
  double effort_;
  int games_;                          // Against each opponent.
  std::vector<PlayerFactory> ladder_;  // From random play upwards.
  std::vector<Pairing> ladder_matches_;
  std::optional<TestSet> test_set_;
};

// Grades a run on the examples of its games.
class RunMonitor {
 public:
  RunMonitor(const Games& games, double effort, const CancelCheck& check_cancelled);
  Strength measure(const Weights& weights, const Backend& backend, bool only_margin);

 private:
  Games games_;
  std::vector<Monitor> monitors_;
};

inline constexpr int kBaselineSimulations = 64;

struct BaselineMatch {
  std::string opponent;
  Match match;
};

// A first look at a new bot: short matches against the baseline players, from both seats.
std::vector<BaselineMatch> play_baselines(const Weights& weights, int threads);

}  // namespace boxilies
