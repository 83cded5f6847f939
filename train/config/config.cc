#include "train/config/config.h"

#include <fmt/format.h>

#include <algorithm>

#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

// With fixed stones, a game of up to this many moves is learned in a minute.
constexpr int kLongestQuickGame = 10;

// Random openings leave at least this many.
int fewest_samples_of_game(const TrainConfig& config) {
  return std::max(1, Game(config.game).length() - config.self_play.random_openings);
}

// On average, and roughly.
double samples_of_game(const TrainConfig& config) {
  if (!config.self_play.games) return fewest_samples_of_game(config);
  const int side =
      std::clamp(4, config.self_play.games->min_side, config.self_play.games->max_side);
  return 0.8 * side * side;
}

// For a network that plays any game.
void set_general_defaults(TrainConfig& config) {
  config.self_play.short_openings = 0.5F;
  config.self_play.td_lambda = 0.85F;
  // More games count for more than deeper thought, so long as a short search's verdict is trusted.
  config.self_play.search.simulations = 12;
  config.self_play.search.candidates = 6;
  config.self_play.search.c_scale = 3;

  config.batch_size = 256;
  config.learning_rate = 4e-3F;
  config.weight_decay = 0.05F;
  config.reuse = 1.5F;
  config.replay_size = 50'000;
}

void set_custom_defaults(TrainConfig& config) {
  config.self_play.search.margin_weight = 0;
  config.iterations = 250;
  config.games_per_iteration = 1024;
  config.learning_rate = 5e-3F;
  config.reuse = 3;
}

void check_games(const TrainConfig& config) {
  const std::string name = architecture_names()[config.network.architecture];
  const bool is_general = architecture_of(config.network).plays_any_game();
  const std::string advice = "; use architecture: " + architecture_names()[general_architecture()];
  if (config.self_play.td_lambda < 1 && !is_general && !config.network.is_custom()) {
    throw SettingError("td_lambda must be 1, since " + name + " learns only whole results" + advice,
                       {"td_lambda", "architecture"});
  }
  if (!config.self_play.games) return;
  const GameDistribution& games = *config.self_play.games;
  if (config.network.is_custom()) {
    throw SettingError(
        "a model of your own takes the observations of only one game, and `game: any` draws many; "
        "name "
        "one game",
        {"game"});
  }
  if (!is_general) {
    throw SettingError(name + " plays only one game, and `game: any` draws many" + advice,
                       {"architecture", "game"});
  }
  if (games.min_side > games.max_side) {
    throw SettingError(fmt::format("no board is allowed: min_side ({}) is above max_side ({})",
                                   games.min_side, games.max_side),
                       {"min_side", "max_side"});
  }
  if (games.standard_stones + games.official_stones + games.free_stones == 0) {
    throw SettingError(
        "no stones are allowed: standard_stones, official_stones and free_stones are all 0",
        {"standard_stones", "official_stones", "free_stones"});
  }
}

}  // namespace

int best_architecture(const Game& game) {
  return game.length() <= kLongestQuickGame ? 0 : general_architecture();
}

TrainConfig any_game_config(int architecture) {
  TrainConfig config = default_config(Game(), architecture);
  config.self_play.games.emplace();
  config.self_play.random_openings = kMaxCells;
  config.iterations = 4000;
  config.games_per_iteration = 768;
  // A long run is held back by the noise of its targets and its steps.
  config.self_play.search.simulations = 16;
  config.self_play.search.candidates = 8;
  config.batch_size = 1024;
  config.learning_rate = 3e-3F;
  config.weight_decay = 0.04F;
  config.replay_size = 400'000;
  return config;
}

TrainConfig fine_tuning_config(const Game& game, int architecture) {
  TrainConfig config = default_config(game, architecture);
  config.iterations *= 3;
  config.batch_size = 512;
  config.learning_rate = 1e-3F;
  return config;
}

TrainConfig default_config(const Game& game, int architecture) {
  TrainConfig config{.game = game.spec(),
                     .network = architecture_of({.architecture = architecture}).usual_shape(game)};
  config.network.architecture = architecture;
  const int length = game.length();
  config.self_play.random_openings = usual_random_openings(game);
  if (architecture_of(config.network).plays_any_game()) {
    set_general_defaults(config);
    // A game costs its moves times their cells.
    config.games_per_iteration = 4096 / std::max(length, 8);
    config.iterations = 4000 / std::clamp(length, 16, 48);
    return config;
  }
  if (config.network.is_custom()) set_custom_defaults(config);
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
  check_games(config);
  if (config.batch_size > config.replay_size) {
    throw SettingError(fmt::format("batch_size ({}) is larger than replay_size ({})",
                                   config.batch_size, config.replay_size),
                       {"batch_size", "replay_size"});
  }
  // The last iteration's games come too late to be learned from.
  const double samples =
      1.0 * (config.iterations - 1) * config.games_per_iteration * samples_of_game(config);
  if (samples * std::min(1.0F, config.reuse) < config.batch_size) {
    throw SettingError(
        fmt::format(
            "nothing would be learned: batch_size is {}, but the run may gather only {} positions "
            "before its last iteration; raise iterations, games_per_iteration or reuse",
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
  const auto& [search, random_openings, short_openings, td_lambda, games] = config.self_play;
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
  if (!games) return idle;
  add_if(games->min_side == games->max_side, {"square_share"},
         "min_side and max_side allow only one square board");
  add_if(games->max_side == 1, {"hole_share"}, "a board of one cell has no holes");
  add_if(games->free_stones == 0, {"max_arrows"}, "free_stones is 0");
  return idle;
}

int most_random_openings(const TrainConfig& config) {
  const std::optional<GameDistribution>& games = config.self_play.games;
  return games ? usual_random_openings(square_game(games->max_side))
               : Game(config.game).length() - 1;
}

bool has_quick_bfloat16() {
#ifdef __x86_64__
  // Intel's processors have the instructions too, but are slower with them than in float.
  return __builtin_cpu_supports("avx512bf16") != 0 && __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

Precision precision_for(Precision asked, const NetworkShape& shape, bool is_bfloat16_quick) {
  if (asked != Precision::kAuto) return asked;
  const bool gains = is_bfloat16_quick && architecture_of(shape).learns_faster_in_bfloat16();
  return gains ? Precision::kBfloat16 : Precision::kFloat32;
}

int thread_count(const TrainConfig& config) {
  // Calls of a user's model take turns: while one thread is in it, the other searches. PyTorch has
  // the rest.
  if (config.network.is_custom()) return 2;
  return config.threads > 0 ? config.threads : available_cores();
}

double monitor_effort(const TrainConfig& config) {
  constexpr double kSimulationsBetweenGradesAtEffortOne = 1.5e6;
  const double simulations = 1.0 * config.iterations * config.games_per_iteration *
                             samples_of_game(config) * config.self_play.search.simulations;
  // A simulation of a network that plays any game takes several times as long.
  const double cost = architecture_of(config.network).plays_any_game() ? 4 : 1;
  return std::min(4.0,
                  cost * simulations / config.checkpoints / kSimulationsBetweenGradesAtEffortOne);
}

float learning_rate_at(const TrainConfig& config, double progress) {
  constexpr double kWarmUp = 0.02;
  constexpr double kCoolDown = 0.75;
  return config.learning_rate *
         static_cast<float>(std::min({progress / kWarmUp, 1.0, (1 - progress) / kCoolDown}));
}

}  // namespace boxilies
