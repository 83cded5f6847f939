#include "train/self_play/game_source.h"

#include <algorithm>
#include <optional>

#include "agents/network/architecture.h"
#include "train/learner.h"

namespace boxilies {
namespace {

class LocalGames final : public GameSource {
 public:
  LocalGames(const TrainConfig& config, int threads)
      : game_(config.game), device_(config.device), kind_(config.evaluator), workers_(threads) {}

  int order(const Weights& weights, const SelfPlaySettings& settings, GameRange games) override {
    weights_ = &weights;
    settings_ = settings;
    games_ = games;
    if (kind_ == EvaluatorKind::kKernel) kernel_ = cached_evaluators(weights, game_);
    for (Worker& worker : workers_) worker.evaluator.reset();
    batches_.assign((games.count + kGamesPerBatch - 1) / kGamesPerBatch, {Samples(game_)});
    return static_cast<int>(batches_.size());
  }

  void work(int task, int thread, const CancelCheck& check_cancelled) override {
    Worker& worker = workers_[thread];
    if (!worker.self_play) worker.self_play.emplace(game_, settings_);
    // LibTorch rounds differently in batches of different sizes. With a cache, which games a thread
    // had played before would then show in the result.
    if (!worker.evaluator) {
      worker.evaluator = kernel_ ? kernel_() : make_libtorch_evaluator(*weights_, game_, device_);
    }

    const int skipped = task * kGamesPerBatch;
    batches_[task] = worker.self_play->play(
        {games_.seed, games_.first + skipped, std::min(kGamesPerBatch, games_.count - skipped)},
        *worker.evaluator, check_cancelled);
  }

  PlayedGames collect(const CancelCheck& /*check_cancelled*/) override {
    PlayedGames all{Samples(game_)};
    for (const PlayedGames& batch : batches_) all.append(batch);
    return all;
  }

 private:
  struct Worker {
    std::optional<SelfPlay> self_play;
    std::unique_ptr<Evaluator> evaluator;
  };

  Game game_;
  Device device_;
  EvaluatorKind kind_;
  std::vector<Worker> workers_;
  const Weights* weights_ = nullptr;
  EvaluatorFactory kernel_;
  SelfPlaySettings settings_;
  GameRange games_;
  std::vector<PlayedGames> batches_;
};

}  // namespace

std::unique_ptr<GameSource> make_local_games(const TrainConfig& config, int threads) {
  return std::make_unique<LocalGames>(config, threads);
}

}  // namespace boxilies
