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
  // Of a run over games without end: the mean margin on square boards, by their side. `mean_margin`
  // is then their mean, and the other figures are for the first.
  std::map<int, Estimate> board_margins;
  // Of a run with a count, whose figures above are for its own games: those for the others.
  Estimate unseen_margin;
  Estimate unseen_keeps_win_bare;
  Estimate unseen_keeps_win_search;

  bool operator==(const Strength&) const = default;
};

// Lets a run grade itself, always on the same positions and against the same opponents. On a board
// beyond the solver the positions are from the late game. A result depends only on the game, the
// effort and the weights. Nothing here reaches the learner.
class Monitor {
 public:
  // The work grows in step with `effort`, where 1 suits a run of a minute.
  explicit Monitor(Games games, double effort = 1, CancelCheck check_cancelled = never_cancelled,
                   int threads = 1);

  Strength measure(const Weights& weights, const Backend& backend = KernelBackend());
  // These are quicker: all but the rating, and only the mean margin.
  Strength measure_unrated(const Weights& weights, const Backend& backend);
  Strength measure_margin(const Weights& weights, const Backend& backend = KernelBackend()) const;

 private:
  Match match_against_top(const PlayerFactory& player) const;
  Estimate keeps_win(const PlayerFactory& player);
  void prepare();

  Games set_;
  double size_;  // The share of a game's moves that nine are, and at most 1.
  ExecutionOptions execution_;
  double effort_;
  int games_;                          // Against each opponent.
  std::vector<PlayerFactory> ladder_;  // From random play upwards.
  std::vector<Pairing> ladder_matches_;
  std::optional<TestSet> test_set_;
};

// Whether RunMonitor gives figures that compare.
bool is_graded_alike(const Games& one, const Games& other);

// Grades a run on its own games, or if they have no end, on their examples.
class RunMonitor {
 public:
  RunMonitor(const Games& games, double effort, const CancelCheck& check_cancelled,
             int threads = 1);
  Strength measure(const Weights& weights, const Backend& backend, bool only_margin);

 private:
  Games games_;
  std::vector<Monitor> monitors_;
  std::optional<Monitor> unseen_;
};

inline constexpr int kBaselineSimulations = 64;

struct BaselineMatch {
  std::string opponent;
  Match match;
};

// A first look at a new bot: short matches against the baseline players, from both seats.
std::vector<BaselineMatch> play_baselines(const Weights& weights, const Backend& backend,
                                          int threads);

}  // namespace boxilies
