#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "evaluate/execution.h"
#include "evaluate/matches/match.h"
#include "evaluate/statistics/estimate.h"

// Measuring a game by playing it, for as long as time allows.
namespace boxilies {

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds) {}

  double seconds_left() const { return seconds_ - stopwatch_.seconds(); }
  // Ends when `share` of the time that is left now has gone.
  Deadline part(double share) const { return Deadline(share * seconds_left()); }
  // Also throws SolverStopped once the time is up.
  CancelCheck check(const ExecutionOptions& execution) const;

 private:
  Stopwatch stopwatch_;
  double seconds_;
};

// How games ended, from the first player's view.
struct Outcomes {
  Record record;
  Tally margins;

  void add(int margin) {
    record.add(margin);
    margins.add(margin);
  }
  Estimate share(int games) const { return share_of(games, record.games()); }
  // One game has no spread to make an interval from.
  Estimate mean_margin() const { return record.games() > 1 ? margins.stepped_mean(2) : Estimate(); }
  // A draw counts half.
  Estimate score() const { return share_of(record.points(), record.games()); }
};

struct Experiment {
  // Returns the first player's margins in some games.
  std::function<std::vector<int>(int games, std::uint64_t seed, const CancelCheck&)> run;
  int batch = 1;  // So many games take a few milliseconds, or it is 1.
};

// `player` against itself. With an `opening`, each game starts with that stone on that cell, in a
// random turn.
Experiment self_play_experiment(const Game& game, PlayerFactory player,
                                std::optional<Move> opening = {});

// Perfect play of random deals.
Experiment solved_deals_experiment(const Game& game, std::size_t solver_bytes);

// Runs them by turns until each has had `games` games, or until the deadline.
std::vector<Outcomes> run_experiments(std::span<const Experiment> experiments, int games,
                                      const Deadline& deadline, const ExecutionOptions& execution);

}  // namespace boxilies
