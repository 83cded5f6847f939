#pragma once

#include <memory>

#include "train/backend.h"
#include "train/self_play/self_play.h"

namespace boxilies {

// The games of one iteration.
class GameOrder {
 public:
  virtual ~GameOrder() = default;

  // For the run's own threads to work on, each once.
  virtual int tasks() const = 0;
  virtual void work(int task, int thread, const CancelCheck& check_cancelled) = 0;
  // After those tasks: waits for any other games, and returns all in the order of their numbers.
  virtual PlayedGames collect(const CancelCheck& check_cancelled) = 0;
};

// Where a run's games come from. The next iteration's are ordered as soon as their weights are
// known, so two orders may be open, and no more games pile up. They are collected in turn.
class GameSource {
 public:
  virtual ~GameSource() = default;

  // Returns at once. The source must outlive the order.
  virtual std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games) = 0;
};

// Plays on the run's own `threads` threads.
std::unique_ptr<GameSource> make_local_games(const TrainConfig& config,
                                             std::shared_ptr<const Backend> backend, int threads);

}  // namespace boxilies
