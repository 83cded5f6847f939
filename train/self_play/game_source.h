#pragma once

#include <memory>

#include "train/self_play/self_play.h"

namespace boxilies {

// Where a run's games come from. Each iteration orders games, learns while they are played, and
// collects them. So weights are never older than one iteration, and no games pile up.
class GameSource {
 public:
  virtual ~GameSource() = default;

  // Returns at once, with the number of tasks that the run's own threads are to work on.
  virtual int order(const Weights& weights, const SelfPlaySettings& settings, GameRange games) = 0;
  // Called on the run's threads, once for each task.
  virtual void work(int task, int thread, const CancelCheck& check_cancelled) = 0;
  // Waits for all the ordered games and returns them in the order of their numbers.
  virtual PlayedGames collect(const CancelCheck& check_cancelled) = 0;
};

// Plays on the run's own `threads` threads.
std::unique_ptr<GameSource> make_local_games(const TrainConfig& config, int threads);

}  // namespace boxilies
