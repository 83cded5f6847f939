#include "train/config/config.h"

#include <fmt/format.h>

#include <algorithm>

#include "env/base/thread_pool.h"

namespace boxilies {
namespace {

// With fixed stones, a game of up to this many moves is learned in a minute.
constexpr int kLongestQuickGame = 10;

// Random openings leave at least this many.
int fewest_samples_of_game(const TrainConfig& config) {
  return std::max(1, Game(config.game).length() - config.self_play.random_openings);
}

}  // namespace

TrainConfig default_config(const Game& game, int architecture) {
  TrainConfig config{.game = game.spec(),
                     .network = architecture_of({.architecture = architecture}).usual_shape(game)};
  config.network.architecture = architecture;
  const int length = game.length();
  config.self_play.random_openings = length * 5 / 9;
  if (length <= kLongestQuickGame && !game.deals_stones()) return config;

  // There is far more to learn, so the run takes two or three times as long, whatever the board.
  SearchSettings& search = config.self_play.search;
  search.simulations = std::clamp(length * 5 / 4, search.simulations, 48);
  search.candidates = std::min(search.simulations / 2, 16);
  config.iterations = 4500 / std::max(length, 9);
  config.games_per_iteration = 18432 / std::max(length, 9);

  config.batch_size = 1024;
  config.replay_size = 60'000;
  // Then learning takes about as long as playing.
  config.reuse = static_cast<float>(search.simulations) / 10;
  return config;
}

void check_config(const TrainConfig& config) {
  if (config.batch_size > config.replay_size) {
    throw SettingError(fmt::format("batch_size ({}) is larger than replay_size ({})",
                                   config.batch_size, config.replay_size),
                       {"batch_size", "replay_size"});
  }
  // The last iteration's games come too late to be learned from.
  const double samples =
      1.0 * (config.iterations - 1) * config.games_per_iteration * fewest_samples_of_game(config);
  if (samples * std::min(1.0F, config.reuse) < config.batch_size) {
    throw SettingError(
        fmt::format(
            "nothing would be learned: batch_size is {}, but the run may gather only {} positions "
            "before its last iteration; raise iterations, games_per_iteration or reuse",
            config.batch_size, samples),
        {"batch_size", "iterations", "games_per_iteration", "reuse"});
  }
}

int thread_count(const TrainConfig& config) {
  return config.threads > 0 ? config.threads : available_cores();
}

double monitor_effort(const TrainConfig& config) {
  constexpr double kSimulationsBetweenGradesAtEffortOne = 1.5e6;
  const double simulations = 1.0 * config.iterations * config.games_per_iteration *
                             fewest_samples_of_game(config) * config.self_play.search.simulations;
  return std::min(4.0, simulations / config.checkpoints / kSimulationsBetweenGradesAtEffortOne);
}

float learning_rate_at(const TrainConfig& config, double progress) {
  constexpr double kWarmUp = 0.02;
  constexpr double kCoolDown = 0.75;
  return config.learning_rate *
         static_cast<float>(std::min({progress / kWarmUp, 1.0, (1 - progress) / kCoolDown}));
}

}  // namespace boxilies
