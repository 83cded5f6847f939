#include "train/backend.h"

#include <algorithm>

#include "agents/players/any_game.h"

namespace boxilies {

void KernelBackend::fit(TrainConfig& config, std::span<const Node> /*asked*/,
                        std::span<const TrainConfig> /*usual*/, const Notice& /*notice*/) const {
  const std::string& name = config.network.architecture;
  if (find_architecture(name) == nullptr) {
    throw SettingError(
        "this is for a model that is written in Python, so it needs its code: give --model "
        "FILE.py:NAME, or boxilies.train(model=...)",
        {"architecture"});
  }
  if (plays_any_game(name)) return;
  const std::string advice =
      "; use architecture: " + *std::ranges::find_if(architecture_names(), plays_any_game);
  if (!config.games.is_one()) {
    throw SettingError(name + " plays only one game, and this is a set of games" + advice,
                       {"architecture", "game"});
  }
  if (config.self_play.td_lambda < 1) {
    throw SettingError("td_lambda must be 1, since " + name + " learns only whole results" + advice,
                       {"td_lambda", "architecture"});
  }
}

int KernelBackend::games_per_thread(int games, int threads) const {
  // The kernel loses little speed down to this.
  constexpr int kFewest = 4;
  // The more threads there are, the more of them a long task leaves idle.
  return std::clamp(games / std::max(2, threads) / threads, kFewest, kGamesPerBatch);
}

std::pair<Layout, int> KernelBackend::sizes(const Games& games, const NetworkShape& shape) const {
  const Architecture& architecture = architecture_of(shape);
  const Game game = games.largest();
  return {architecture.layout(game, shape), architecture.activations(game, shape)};
}

Weights KernelBackend::first_weights(const TrainConfig& config,
                                     const std::optional<Weights>& initial) const {
  Weights weights =
      initial_weights(config.games.home(), config.network, derive_seed(config.seed, kWeightStream));
  if (initial) transfer_weights(*initial, weights);
  return weights;
}

EvaluatorFactory KernelBackend::evaluators(const Weights& weights, const Games& games) const {
  return evaluators_of(weights, games.home());
}

PlayerFactory KernelBackend::player(const Weights& weights, const Games& games,
                                    int simulations) const {
  return bot_player_over(games, weights, {simulations});
}

EvaluatorFactory KernelBackend::self_play_evaluators(const Weights& weights,
                                                     const Games& games) const {
  return cached_evaluators(weights, games.home());
}

std::unique_ptr<Learner> KernelBackend::learner(const LearnerState& state,
                                                const LearnerOptions& options) const {
  return make_learner(state, options);
}

std::optional<int> LibTorchBackend::shared_batch() const {
  return is_gpu(device_) ? std::optional(kGamesPerSharedBatch) : std::nullopt;
}

EvaluatorFactory LibTorchBackend::self_play_evaluators(const Weights& weights,
                                                       const Games& games) const {
  return [weights, game = games.home()] { return libtorch_evaluator(weights, game); };
}

std::unique_ptr<BatchEvaluator> LibTorchBackend::batch_evaluator(const Weights& weights,
                                                                 const Games& games,
                                                                 const Learner* newest) const {
  auto resident = newest != nullptr ? newest->batch_evaluator(games.home()) : nullptr;
  return resident ? std::move(resident) : libtorch_evaluator(weights, games.home(), device_);
}

std::shared_ptr<const Backend> backend_of(const TrainConfig& config) {
  if (config.evaluator == EvaluatorKind::kKernel) return std::make_shared<KernelBackend>();
  return std::make_shared<LibTorchBackend>(config.device);
}

}  // namespace boxilies
