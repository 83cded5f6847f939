#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "train/backend.h"
#include "train/replay/replay.h"

namespace boxilies {

struct Totals {
  int iterations = 0;
  double seconds = 0;
  std::int64_t games = 0;
  std::int64_t positions = 0;
  std::int64_t simulations = 0;
  std::int64_t samples_due = 0;  // What `reuse` asks the learner to see and it has not yet seen.
  double cpu_seconds = 0;        // Of playing and learning, and not of grading.

  bool operator==(const Totals&) const = default;
};

// A run between two iterations: all that it needs to go on. It has no generator to save, because
// every game and every step is seeded by its number.
struct RunState {
  TrainConfig config;
  Totals totals;
  LearnerState learner;
  Replay replay;
  // As monitor_effort() gave it when the run began, so that all its grades are on the same
  // positions.
  double grading_effort = 1;
  // By a callback. They hold until a resume changes the config's.
  std::optional<Opponents> changed_opponents;
  // Those of the opponents and the teacher, by name, so that they stay as they were first read.
  std::map<std::string, Weights> guest_bots;

  const Opponents& opponents() const {
    return changed_opponents ? *changed_opponents : config.opponents;
  }
  // Whether this is one of the evenly spaced iterations that are graded and kept.
  bool is_milestone() const;
  // The first iteration leaves the network untrained, which is where the learning curve starts.
  bool is_graded() const { return is_milestone() || totals.iterations == 1; }
  bool is_finished() const { return totals.iterations >= config.iterations; }

  bool operator==(const RunState&) const = default;
};

// Whether the network predicts its own replay far worse than one that knows nothing. Its numbers
// are then on their way to overflow, and no learning rate brings them back.
bool has_blown_up(const RunState& state, const Backend& backend);

// A checkpoint is a bot file that also holds the rest of the state.
std::string checkpoint_bytes(const RunState& state);

// False for one that has been cut down to its bot.
bool is_whole_checkpoint(const TensorFile& file);
// These throw InputError.
const std::string& config_text_of(const TensorFile& file);
bool is_milestone(const TensorFile& file);
RunState read_checkpoint(const TensorFile& file);

}  // namespace boxilies
