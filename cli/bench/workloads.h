#pragma once

#include <memory>

#include "agents/evaluator.h"
#include "agents/player.h"
#include "cli/bench/timing.h"
#include "train/config/config.h"
#include "train/learner.h"
#include "train/self_play/game_source.h"
#include "train/trace.h"

// The pieces of work that the benchmark times. Each keeps what it needs of its arguments.
namespace boxilies {

// Steps: a random legal move in each of `games` games, and then its observation and mask.
Workload vector_env_steps(const Games& set, int games, int threads, bool packs = false);
// The same steps through the plain rules.
Workload plain_steps(const Games& set, int games);
// Only fills the buffers of those steps, which no environment can avoid.
Workload buffer_writes(const Games& set, int games);

// Those that self-play with `weights` asks in about `seconds`, in full batches.
class Questions {
 public:
  Questions(const TrainConfig& config, const Weights& weights, double seconds);
  // Evaluations: the next batch.
  Workload answered_by(std::shared_ptr<Evaluator> evaluator) const;
  // The largest difference between two evaluators: in a value, and in a move's prior.
  std::pair<double, double> difference(Evaluator& one, Evaluator& other) const;

 private:
  std::shared_ptr<Evaluator> owner_;
  std::vector<std::span<Query>> batches_;
};

// How many of an iteration's games one thread plays in about `seconds`. It is at least a batch.
int games_within(const TrainConfig& config, const Weights& weights, double seconds);

// Simulations: the games of one iteration, played as training plays them.
Workload self_play_simulations(const TrainConfig& config, const Weights& weights, int threads);
// Simulations: `games` games side by side in one batch.
Workload batch_simulations(const TrainConfig& config, const Weights& weights, int games);
// Simulations: two iterations' games in shared batches, as `device: cuda` plays them, but on
// whichever device the config names. It adds to `cost`, and `simulations` counts along.
struct BatchedCost : OrderCost {
  std::int64_t simulations = 0;
};
Workload batched_simulations(const TrainConfig& config, const Weights& weights, int threads,
                             BatchedCost& cost);
// Simulations: a bot thinks about the first position, against the clock.
Workload timed_searches(const Game& game, const Weights& weights, int threads, double seconds);

// Samples: one step of the learner, or on a GPU as many as it queues between two waits. Its replay
// is played within about `seconds`.
Workload learner_samples(const TrainConfig& config, const Weights& weights,
                         const LearnerOptions& options, double seconds);
// Samples: fills a replay of config.replay_size and draws as many.
Workload replay_samples(const TrainConfig& config, const Weights& weights);
// Iterations: a whole run in a temporary folder, on one thread.
Workload training_iterations(const TrainConfig& config);

// No workload: so many iterations of a run that starts from `weights`.
std::vector<Trace> traced_iterations(TrainConfig config, const Weights& weights, int threads,
                                     int iterations);

// Solutions of the first position, each by a new solver.
Workload cold_solves(const Game& game);

// Moves: one game of the player against itself. Only the first half counts and is played, because
// later searches end early.
Workload opening_moves(const Game& game, std::shared_ptr<Player> player);

}  // namespace boxilies
