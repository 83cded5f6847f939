#include "train/self_play/game_source.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "agents/network/architecture.h"
#include "train/learner.h"

namespace boxilies {
namespace {

// The kernel loses little speed down to this.
constexpr int kFewestGamesPerTask = 4;

// One for each thread. It outlasts an order, for the sake of its buffers.
using SelfPlayers = std::vector<std::optional<SelfPlay>>;

class LocalOrder final : public GameOrder {
 public:
  LocalOrder(const Game& game, const SelfPlaySettings& settings, GameRange games,
             int games_per_task, EvaluatorFactory evaluators, SelfPlayers& players)
      : game_(game),
        settings_(settings),
        games_(games),
        games_per_task_(games_per_task),
        make_evaluator_(std::move(evaluators)),
        evaluators_(players.size()),
        players_(players),
        played_((games.count + games_per_task - 1) / games_per_task,
                {empty_samples(game, settings)}) {}

  int tasks() const override { return static_cast<int>(played_.size()); }

  void work(int task, int thread, const CancelCheck& check_cancelled) override {
    std::optional<SelfPlay>& player = players_[thread];
    if (!player) player.emplace(game_, settings_);
    if (!evaluators_[thread]) evaluators_[thread] = make_evaluator_();
    const int skipped = task * games_per_task_;
    played_[task] = player->play(
        {games_.seed, games_.first + skipped, std::min(games_per_task_, games_.count - skipped)},
        *evaluators_[thread], check_cancelled, games_per_task_);
  }

  PlayedGames collect(const CancelCheck& /*check_cancelled*/) override {
    PlayedGames all{empty_samples(game_, settings_)};
    for (const PlayedGames& part : played_) all.append(part);
    return all;
  }

 private:
  const Game& game_;
  SelfPlaySettings settings_;
  GameRange games_;
  int games_per_task_;
  EvaluatorFactory make_evaluator_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  SelfPlayers& players_;
  std::vector<PlayedGames> played_;
};

class LocalGames final : public GameSource {
 public:
  LocalGames(const TrainConfig& config, int threads)
      : game_(config.game), device_(config.device), kind_(config.evaluator), players_(threads) {}

  std::unique_ptr<GameOrder> order(const Weights& weights, const SelfPlaySettings& settings,
                                   GameRange games) override {
    // LibTorch and PyTorch round differently in batches of different sizes. So that the threads
    // don't show in the result, their tasks have one size, and they have no cache.
    if (kind_ == EvaluatorKind::kLibTorch || weights.shape.is_custom()) {
      return std::make_unique<LocalOrder>(
          game_, settings, games, architecture_of(weights.shape).games_per_batch(),
          weights.shape.is_custom() ? evaluators_of(weights, game_)
                                    : libtorch_network(weights, game_, {device_}).evaluators,
          players_);
    }
    const int games_per_task = std::clamp(games.count / (2 * static_cast<int>(players_.size())),
                                          kFewestGamesPerTask, kGamesPerBatch);
    return std::make_unique<LocalOrder>(game_, settings, games, games_per_task,
                                        cached_evaluators(weights, game_), players_);
  }

 private:
  Game game_;
  Device device_;
  EvaluatorKind kind_;
  SelfPlayers players_;
};

}  // namespace

std::unique_ptr<GameSource> make_local_games(const TrainConfig& config, int threads) {
  return std::make_unique<LocalGames>(config, threads);
}

}  // namespace boxilies
