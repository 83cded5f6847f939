#include "train/config.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "agents/network/encoding.h"
#include "env/thread_pool.h"
#include "train/self_play.h"

namespace boxilies {
namespace {

constexpr double kGigabyte = 1e9;

// The least of the machine's memory, its container's and this process's limits.
double memory_available() {
  double bytes =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  if (double cap = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> cap) {
    bytes = std::min(bytes, cap);
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

// Random openings leave at least this many.
int fewest_samples_of_game(const TrainConfig& config) {
  return std::max(1, Game(config.game).length() - config.self_play.random_openings);
}

}  // namespace

TrainConfig default_config(const Game& game) {
  TrainConfig config{.game = game.spec()};
  config.self_play.random_openings = game.length() * 5 / 9;
  return config;
}

double memory_needed(const TrainConfig& config) {
  constexpr double kProgram = 3e8;
  const Game game(config.game);
  double parameters = 0;
  for (const auto& [name, array] : array_layout(game, config.network)) {
    parameters +=
        static_cast<double>(array.shape[0] * (array.shape.size() > 1 ? array.shape[1] : 1));
  }
  // With gradients and the optimiser's state, and copies for self-play and a checkpoint.
  const double network = parameters * sizeof(float) * 24;
  const double batch =
      4.0 * sizeof(float) * config.batch_size *
      (config.network.width * (config.network.layers + 1) + Encoding(game).output_count());
  // A checkpoint is written from a copy.
  const double samples = config.replay_size + 2.0 * config.games_per_iteration * game.length();
  const double replay =
      3 * samples * (static_cast<double>(game.state_bytes()) + 5 + 4.0 * kMostPolicyMoves);
  const double trees = 1.0 * thread_count(config) * kGamesPerBatch *
                       (config.self_play.search.simulations + 1) *
                       (sizeof(Tree::Node) + sizeof(Tree::Edge) * game.action_count() / 2.0);
  return kProgram + network + batch + replay + trees;
}

void check_config(const TrainConfig& config) {
  if (config.batch_size > config.replay_size) {
    throw InputError(fmt::format("batch_size ({}) is larger than replay_size ({})",
                                 config.batch_size, config.replay_size));
  }
  // The last iteration's games come too late to be learned from.
  const double samples =
      1.0 * (config.iterations - 1) * config.games_per_iteration * fewest_samples_of_game(config);
  if (samples * std::min(1.0F, config.reuse) < config.batch_size) {
    throw InputError(fmt::format(
        "nothing would be learned: batch_size is {}, but the run may gather only {} positions "
        "before its last iteration; raise iterations, games_per_iteration or reuse",
        config.batch_size, samples));
  }
  if (memory_needed(config) > memory_available()) {
    throw InputError(fmt::format(
        "this run needs about {:.1f} GB of memory, and {:.1f} GB are available; lower replay_size, "
        "games_per_iteration, batch_size, width, simulations or threads",
        memory_needed(config) / kGigabyte, memory_available() / kGigabyte));
  }
}

int thread_count(const TrainConfig& config) {
  return config.threads > 0 ? config.threads : available_cores();
}

double monitor_effort(const TrainConfig& config) {
  constexpr double kSimulationsBetweenGradesAtEffortOne = 5e6;
  const double simulations = 1.0 * config.iterations * config.games_per_iteration *
                             fewest_samples_of_game(config) * config.self_play.search.simulations;
  return std::min(4.0, simulations / config.checkpoints / kSimulationsBetweenGradesAtEffortOne);
}

float learning_rate_at(const TrainConfig& config, double progress) {
  constexpr double kWarmUp = 0.02;
  return config.learning_rate *
         static_cast<float>(std::min({progress / kWarmUp, 1.0, 2 * (1 - progress)}));
}

}  // namespace boxilies
