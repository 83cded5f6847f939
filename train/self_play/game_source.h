#pragma once

#include <memory>
#include <vector>

#include "train/backend.h"
#include "train/self_play/self_play.h"

namespace boxilies {

// What an order took beside its tasks.
struct OrderCost {
  double seconds = 0;  // CPU time of the threads that searched, encoded and decoded.
  std::int64_t batches = 0;
  std::int64_t positions = 0;  // In those.
};

// In the pieces in which it was played, by the games' numbers.
struct PlayedOrder {
  void add(PlayedGames games) {
    positions += games.samples.size();
    simulations += games.simulations;
    samples.push_back(std::move(games.samples));
    records.resize(games.records.size());
    for (std::size_t i = 0; i < records.size(); ++i) records[i].add(games.records[i]);
  }

  std::vector<Samples> samples;
  int positions = 0;
  std::int64_t simulations = 0;
  std::vector<Record> records;
};

// The games of one iteration.
class GameOrder {
 public:
  virtual ~GameOrder() = default;

  // For the run's own threads to work on, each once.
  virtual int tasks() const { return 0; }
  virtual void work(int /*task*/, int /*thread*/, const CancelCheck& /*check_cancelled*/) {}
  // After those tasks: waits for any other games, and returns all.
  virtual PlayedOrder collect(const CancelCheck& check_cancelled, const ForEachTask& for_each) = 0;
  // Once it is collected.
  virtual OrderCost cost() const { return {}; }
};

// Where a run's games come from. The next iteration's are ordered as soon as their weights are
// known, so two orders may be open, and no more games pile up. They are collected in turn.
class GameSource {
 public:
  virtual ~GameSource() = default;

  // Returns at once. The source must outlive the order. `newest` is as for
  // Backend::batch_evaluator().
  virtual std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games,
                                           const Learner* newest, Lineup lineup) = 0;
};

using GameSourceMaker =
    std::function<std::unique_ptr<GameSource>(const TrainConfig&, const Backend&)>;

// Plays on `threads` threads of this machine.
std::unique_ptr<GameSource> make_local_games(const TrainConfig& config,
                                             std::shared_ptr<const Backend> backend, int threads);

}  // namespace boxilies
