#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "train/learner.h"
#include "train/run/checkpoint.h"
#include "train/run/monitor.h"

namespace boxilies {

// Figures that a user names: the terms of a loss, the scores against opponents, and what a callback
// adds.
using OwnMetrics = std::map<std::string, double>;
// Before an opponent's name.
inline constexpr const char* kScorePrefix = "score_against_";
// Whether Boxilies itself may write this key.
bool is_standard_metric(std::string_view key);

// One line of metrics.jsonl: an iteration, and the totals at its end.
struct MetricsRow {
  Totals totals;
  double unix_seconds = 0;  // When it ended.
  std::int64_t steps = 0;
  float learning_rate = 0;
  std::optional<Losses> losses;  // Absent if the iteration made no step.
  // Over the whole iteration, in which playing and learning share the threads.
  double simulations_per_second = 0;
  double samples_per_second = 0;
  std::optional<Strength> strength;  // At milestones. The first row has at least the mean margin.
  OwnMetrics own;
};

// Without a line end.
std::string to_json(const MetricsRow& row);

// The keys that a strength adds to a row, each after a comma.
std::string strength_json(const Strength& strength);
// The same for those that are finite.
std::string own_metrics_json(const OwnMetrics& metrics);

}  // namespace boxilies
