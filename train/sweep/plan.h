#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "train/train.h"

namespace boxilies {

inline constexpr int kDefaultSeeds = 3;
inline constexpr int kMostSweepRuns = 10'000;

struct Variation {
  std::string key;
  Words values;
};

// From `key=a,b`. Throws InputError.
Variation parse_variation(const std::string& text);

struct SweepRequest {
  TrainRequest shared;  // What all runs have in common. `out` is the sweep's folder.
  std::vector<Variation> variations;
  int seeds = kDefaultSeeds;  // From the config's own on.
  // For the values of the key `model`.
  std::function<BackendMaker(const std::string&)> model_named;
};

struct PlannedRun {
  TrainRequest request;  // Its folder is `out`.
  TrainConfig config;
};

// One value of each variation.
struct Setting {
  std::vector<std::pair<std::string, std::string>> values;
  std::vector<PlannedRun> runs;  // By seed.

  std::string name() const;
};

// Every combination, with the last variation changing fastest. It writes nothing, and throws
// InputError if any run couldn't start, or if its folder holds one with other settings.
std::vector<Setting> plan_sweep(const SweepRequest& request);

}  // namespace boxilies
