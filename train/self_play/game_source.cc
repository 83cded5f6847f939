#include "train/self_play/game_source.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "train/self_play/batched_games.h"

namespace boxilies {
namespace {

// One for each thread. It outlasts an order, for the sake of its buffers.
using SelfPlayers = std::vector<std::optional<SelfPlay>>;

class LocalOrder final : public GameOrder {
 public:
  LocalOrder(const TrainConfig& config, GameRange games, int games_per_task,
             EvaluatorFactory evaluators, SelfPlayers& players, Lineup lineup)
      : config_(config),
        lineup_(std::move(lineup)),
        games_(games),
        games_per_task_(games_per_task),
        make_evaluator_(std::move(evaluators)),
        evaluators_(players.size()),
        players_(players),
        played_((games.count + games_per_task - 1) / games_per_task, {Samples(config.games)}) {}

  int tasks() const override { return static_cast<int>(played_.size()); }

  void work(int task, int thread, const CancelCheck& check_cancelled) override {
    std::optional<SelfPlay>& player = players_[thread];
    if (!player) player.emplace(config_.games, with_leaves(config_.self_play));
    if (!evaluators_[thread]) evaluators_[thread] = make_evaluator_();
    const int skipped = task * games_per_task_;
    const int at_once = games_side_by_side(config_.self_play.search, lineup_);
    played_[task] = player->play(
        {games_.seed, games_.first + skipped, std::min(games_per_task_, games_.count - skipped)},
        *evaluators_[thread], check_cancelled, at_once, lineup_);
  }

  PlayedOrder collect(const CancelCheck& /*check_cancelled*/,
                      const ForEachTask& /*for_each*/) override {
    PlayedOrder all;
    all.samples.reserve(played_.size());
    for (PlayedGames& part : played_) all.add(std::move(part));
    return all;
  }

 private:
  const TrainConfig& config_;
  Lineup lineup_;
  GameRange games_;
  int games_per_task_;
  EvaluatorFactory make_evaluator_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  SelfPlayers& players_;
  std::vector<PlayedGames> played_;
};

class LocalGames final : public GameSource {
 public:
  LocalGames(TrainConfig config, std::shared_ptr<const Backend> backend, int threads)
      : config_(std::move(config)), backend_(std::move(backend)), players_(threads) {}

  std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games,
                                   const Learner* /*newest*/, Lineup lineup) override {
    const int per_task = lineup.runs_code() ? kGamesPerCallOfCode
                                            : backend_->games_per_thread(
                                                  games.count, static_cast<int>(players_.size()));
    return std::make_unique<LocalOrder>(config_, games, per_task,
                                        backend_->self_play_evaluators(weights, config_.games),
                                        players_, std::move(lineup));
  }

 private:
  TrainConfig config_;
  std::shared_ptr<const Backend> backend_;
  SelfPlayers players_;
};

}  // namespace

std::unique_ptr<GameSource> make_local_games(const TrainConfig& config,
                                             std::shared_ptr<const Backend> backend, int threads) {
  if (const auto batch = backend->shared_batch()) {
    return make_batched_games(config, std::move(backend), *batch, threads);
  }
  return std::make_unique<LocalGames>(config, std::move(backend), threads);
}

}  // namespace boxilies
