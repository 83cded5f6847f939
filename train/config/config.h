#pragma once

#include <cstdint>

#include "agents/network/architecture.h"
#include "agents/search/settings.h"
#include "env/game/sets/games.h"

namespace boxilies {

// kCuda is the first GPU, and the others follow it.
enum class Device : std::uint8_t { kAuto, kCpu, kCuda };
inline constexpr int kMaxGpus = 64;
inline bool is_gpu(Device device) { return device >= Device::kCuda; }
inline int gpu_index(Device device) {
  return static_cast<int>(device) - static_cast<int>(Device::kCuda);
}
// As a config has it.
std::string device_name(Device device);

enum class Precision : std::uint8_t { kAuto, kFloat32, kBfloat16 };
// Of a part of a model's training, whose code only the user has.
enum class Origin : std::uint8_t { kDefault, kOwn };
enum class EvaluatorKind : std::uint8_t { kKernel, kLibTorch };

// The independent streams of random numbers under a run's seed: see derive_seed().
inline constexpr std::uint64_t kWeightStream = 0;
inline constexpr std::uint64_t kGameStream = 1;
inline constexpr std::uint64_t kStepStream = 2;
inline constexpr std::uint64_t kPastStream = 3;

// An eigenbasis takes cubic time, so the optimiser leaves a matrix's longer sides without one.
inline constexpr std::int64_t kMaxPreconditionedSide = 640;

// What the value's loss counts for beside the policy's, unless a recipe says otherwise.
inline constexpr float kUsualValueWeight = 0.5F;

inline constexpr int kShortOpening = 3;
inline int usual_random_openings(const Game& game) { return game.length() * 5 / 9; }

struct SelfPlaySettings {
  SearchSettings search = {.simulations = 16,
                           .explores = true,
                           .margin_weight = 1,
                           .prior_temperature = 1.3F,
                           .candidates = 8,
                           .c_scale = 0.4F};
  // A game starts with up to this many random moves, which are not learned from. Without them
  // self-play narrows to a few openings.
  int random_openings = 5;
  float short_openings = 0;  // The share of games with at most kShortOpening of them.
  // A position's target is the next one's times this, and its own search's value for the rest.
  float td_lambda = 1;

  bool operator==(const SelfPlaySettings&) const = default;
};

struct Opponents {
  Words names;
  float share = 0.25F;  // Of the games.

  bool operator==(const Opponents&) const = default;
};

// Every setting of a run. configs/train/standard.yaml explains them, and recipe_for() sets them.
struct TrainConfig {
  Games games;
  std::int64_t seed = 0;
  int threads = 0;  // 0: all cores.
  Device device = Device::kAuto;
  Precision precision = Precision::kAuto;  // Of the learner's products.
  EvaluatorKind evaluator = EvaluatorKind::kKernel;

  int iterations = 0;
  int games_per_iteration = 0;
  float time_limit = 0;  // Seconds; 0: none.
  int checkpoints = 10;

  SelfPlaySettings self_play;
  Opponents opponents;
  std::string teacher;  // Empty: none.
  NetworkShape network;

  int batch_size = 0;
  float learning_rate = 0;
  float weight_decay = 0;
  float value_weight = kUsualValueWeight;
  float reuse = 0;
  int replay_size = 0;
  Origin loss = Origin::kDefault;
  Origin scheduler = Origin::kDefault;

  bool operator==(const TrainConfig&) const = default;
};

// Throws SettingError.
void check_config(const TrainConfig& config);

std::vector<IdleSetting> idle_settings(const TrainConfig& config);

// The most random moves that `game` of the set starts with, whatever the setting.
int most_random_openings(const Games& games, const Game& game);

// What `evaluator: auto` is.
inline EvaluatorKind usual_evaluator(Device device) {
  return is_gpu(device) ? EvaluatorKind::kLibTorch : EvaluatorKind::kKernel;
}

// With `auto` as the quicker one there.
inline Precision precision_on(Device device, Precision asked) {
  if (asked != Precision::kAuto) return asked;
  return is_gpu(device) ? Precision::kBfloat16 : Precision::kFloat32;
}

// That the run may use.
int thread_count(const TrainConfig& config);

// For Monitor, so that grading stays a small share of a run of any length.
double monitor_effort(const TrainConfig& config);

// It rises quickly, holds, and falls to nothing over the last three quarters. `progress` is from 0
// to 1.
float learning_rate_at(const TrainConfig& config, double progress);

}  // namespace boxilies
