#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/player.h"
#include "env/io/document.h"
#include "train/learner.h"

namespace boxilies {

// A call of a device or of a Python module pays only with thousands of positions.
inline constexpr int kGamesPerSharedBatch = 4096;
// The least that pays, where several threads or workers call it.
inline constexpr int kGamesPerCallOfCode = 128;

// Who evaluates a run's network and learns it: the vector kernel, LibTorch or a Python module. The
// loop, self-play and grading don't know which they have.
class Backend {
 public:
  virtual ~Backend() = default;

  // Settings that lie on top of the user's.
  virtual std::vector<Node> own_settings() const { return {}; }
  // Refuses what it can't do, and what `asked` sets and it would ignore: see check_effects().
  virtual void fit(TrainConfig& config, std::span<const Node> asked,
                   std::span<const TrainConfig> usual, const Notice& notice) const = 0;

  // Once, as the run starts. 0 is all cores.
  virtual void use_threads(int /*threads*/) const {}
  // What a cluster's worker needs to make it. Empty for a built-in network.
  virtual std::string code() const { return ""; }

  // How many games it wants in one batch for all threads. None if each thread does best to evaluate
  // its own few.
  virtual std::optional<int> shared_batch() const { return std::nullopt; }
  // Then a thread takes so many at a time.
  virtual int games_per_thread(int /*games*/, int /*threads*/) const { return kGamesPerBatch; }
  // Its arrays, and the numbers that it keeps for each sample of a batch.
  virtual std::pair<Layout, int> sizes(const Games& games, const NetworkShape& shape) const = 0;

  // Those of a new run, which may start from a bot. These two throw InputError.
  virtual Weights first_weights(const TrainConfig& config,
                                const std::optional<Weights>& initial) const = 0;
  // Those of a checkpoint, as it runs them.
  virtual Weights adopt(Weights stored, const Games& /*games*/) const { return stored; }

  // As a bot plays.
  virtual EvaluatorFactory evaluators(const Weights& weights, const Games& games) const = 0;
  virtual PlayerFactory player(const Weights& weights, const Games& games,
                               int simulations) const = 0;
  // These may give up some precision for speed.
  virtual EvaluatorFactory self_play_evaluators(const Weights& weights, const Games& games) const {
    return evaluators(weights, games);
  }
  // With a shared_batch(), in their place. `newest` is null, or the learner that gave the weights.
  virtual std::unique_ptr<BatchEvaluator> batch_evaluator(const Weights& /*weights*/,
                                                          const Games& /*games*/,
                                                          const Learner* /*newest*/) const {
    return nullptr;
  }
  virtual std::unique_ptr<Learner> learner(const LearnerState& state,
                                           const LearnerOptions& options) const = 0;
};

// Makes a user's model for a run's games. `seed` is for its first weights.
using BackendMaker = std::function<std::shared_ptr<const Backend>(const Games&, std::int64_t seed)>;

// For the built-in architectures. The kernel plays, and LibTorch learns.
class KernelBackend : public Backend {
 public:
  void fit(TrainConfig& config, std::span<const Node> asked, std::span<const TrainConfig> usual,
           const Notice& notice) const override;
  int games_per_thread(int games, int threads) const override;
  std::pair<Layout, int> sizes(const Games& games, const NetworkShape& shape) const override;
  Weights first_weights(const TrainConfig& config,
                        const std::optional<Weights>& initial) const override;
  EvaluatorFactory evaluators(const Weights& weights, const Games& games) const override;
  PlayerFactory player(const Weights& weights, const Games& games, int simulations) const override;
  EvaluatorFactory self_play_evaluators(const Weights& weights, const Games& games) const override;
  std::unique_ptr<Learner> learner(const LearnerState& state,
                                   const LearnerOptions& options) const override;
};

// LibTorch also plays the games of self-play.
class LibTorchBackend final : public KernelBackend {
 public:
  explicit LibTorchBackend(Device device) : device_(device) {}

  std::optional<int> shared_batch() const override;
  // It rounds differently in batches of different sizes. So that the threads don't show in the
  // result, the batches have one size, and there is no cache.
  int games_per_thread(int /*games*/, int /*threads*/) const override { return kGamesPerBatch; }
  EvaluatorFactory self_play_evaluators(const Weights& weights, const Games& games) const override;
  std::unique_ptr<BatchEvaluator> batch_evaluator(const Weights& weights, const Games& games,
                                                  const Learner* newest) const override;

 private:
  Device device_;
};

// The one that `evaluator` names.
std::shared_ptr<const Backend> backend_of(const TrainConfig& config);

}  // namespace boxilies
