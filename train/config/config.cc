#include "train/config/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "env/io/games_file.h"
#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

// On average, and roughly.
double samples_of_game(const TrainConfig& config) {
  const auto& drawn = config.games.spec().distribution;
  // Random openings leave at least this many.
  if (config.games.is_one()) {
    return std::max(1, config.games.home().length() - config.self_play.random_openings);
  }
  if (!drawn) return 0.7 * config.games.usual_length();
  const int side = std::clamp(4, drawn->min_side, drawn->max_side);
  return 0.8 * side * side;
}

}  // namespace

std::string device_name(Device device) {
  if (!is_gpu(device)) return device == Device::kCpu ? "cpu" : "auto";
  return device == Device::kCuda ? "cuda" : fmt::format("cuda:{}", gpu_index(device));
}

void check_config(const TrainConfig& config) {
  if (config.batch_size > config.replay_size) {
    throw SettingError(fmt::format("batch_size ({}) is larger than replay_size ({})",
                                   config.batch_size, config.replay_size),
                       {"batch_size", "replay_size"});
  }
  // The last iteration's games come too late to be learned from.
  const double samples = 1.0 * (config.iterations - 1) * config.games_per_iteration *
                         samples_of_game(config) * std::min(1.0F, config.reuse);
  if (samples < config.batch_size) {
    throw SettingError(
        fmt::format(
            "nothing would be learned: batch_size is {}, but the run may draw only {:.0f} "
            "samples before its last iteration; raise iterations, games_per_iteration or reuse",
            config.batch_size, samples),
        {"batch_size", "iterations", "games_per_iteration", "reuse"});
  }
}

std::vector<IdleSetting> idle_settings(const TrainConfig& config) {
  std::vector<IdleSetting> idle;
  const auto add_if = [&](bool holds, std::initializer_list<const char*> keys,
                          const std::string& cause) {
    for (const char* const key : keys) {
      if (holds && std::ranges::count(idle, key, &IdleSetting::key) == 0) {
        idle.push_back({key, cause});
      }
    }
  };
  const auto& [search, random_openings, short_openings, td_lambda] = config.self_play;
  if (!config.teacher.empty()) {
    const char* const cause = "the teacher makes every move, by its own options";
    for_each_search_setting(search,
                            [&](const char* key, auto&&...) { add_if(true, {key}, cause); });
    add_if(true, {"opponents", "opponent_share"}, cause);
  }
  add_if(config.opponents.share == 0, {"opponents"}, "opponent_share is 0");
  add_if(config.opponents.share > 0 && config.opponents.names.empty(), {"opponent_share"},
         "there are no opponents");
  const bool is_gumbel = search.selection == Selection::kGumbel;
  add_if(is_gumbel, {"c_puct", "noise_share", "noise_concentration", "temperature"},
         "it belongs to `search: puct`, and the search is gumbel");
  add_if(!is_gumbel, {"candidates", "c_scale"},
         "it belongs to `search: gumbel`, and the search is puct");
  add_if(!search.explores, {"noise_share", "noise_concentration", "temperature"},
         "the search doesn't explore");
  add_if(search.noise_share == 0, {"noise_concentration"}, "noise_share is 0");
  add_if(random_openings <= kShortOpening, {"short_openings"},
         fmt::format("with random_openings: {} every opening is short", random_openings));
  add_if(plays_any_game(config.network.architecture), {"symmetric"},
         config.network.architecture + " gives one answer for all symmetries anyway");
  add_if(find_architecture(config.network.architecture) != nullptr, {"rows", "columns", "slots"},
         "only a model of your own sees the frame");
  std::ranges::move(idle_settings(config.games.spec()), std::back_inserter(idle));
  return idle;
}

int most_random_openings(const Games& games, const Game& game) {
  // One number of moves can't suit boards of all sizes.
  return games.is_one() ? game.length() - 1 : usual_random_openings(game);
}

int thread_count(const TrainConfig& config) {
  return config.threads > 0 ? config.threads : available_cores();
}

double monitor_effort(const TrainConfig& config) {
  constexpr double kSimulationsBetweenGradesAtEffortOne = 1.5e6;
  const double simulations = 1.0 * config.iterations * config.games_per_iteration *
                             samples_of_game(config) * config.self_play.search.simulations;
  // A simulation of a network that plays any game takes several times as long.
  const double cost = plays_any_game(config.network.architecture) ? 4 : 1;
  const double effort =
      std::min(4.0, cost * simulations / config.checkpoints / kSimulationsBetweenGradesAtEffortOne);
  if (!is_gpu(config.device)) return effort;
  // A GPU doesn't grade, so there a wide network would make the run wait.
  constexpr double kUsualArithmetic = 4e4;
  const double arithmetic = cost * std::pow(config.network.width, 2) * config.network.layers;
  return effort / std::max(1.0, arithmetic / kUsualArithmetic);
}

float learning_rate_at(const TrainConfig& config, double progress) {
  constexpr double kWarmUp = 0.02;
  constexpr double kCoolDown = 0.75;
  return config.learning_rate *
         static_cast<float>(std::min({progress / kWarmUp, 1.0, (1 - progress) / kCoolDown}));
}

}  // namespace boxilies
