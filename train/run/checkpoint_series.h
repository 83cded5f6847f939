#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "train/run/checkpoint.h"

namespace boxilies {

// A run's checkpoints/ folder. The newest two are whole. Of the older ones, those at milestones
// are cut down to their bot and the others are deleted.
class CheckpointSeries {
 public:
  explicit CheckpointSeries(std::filesystem::path folder) : folder_(std::move(folder)) {}

  struct Damaged {
    std::filesystem::path path;
    std::string cause;
  };
  struct Newest {
    std::optional<RunState> state;
    std::vector<Damaged> damaged;  // Those that are newer.
  };
  // Changes nothing. Throws InputError if a later release wrote one.
  Newest load_newest() const;
  // Keeps the file under a name that no longer counts as a checkpoint.
  static void set_aside(const Damaged& damaged);
  bool has_set_aside() const;

  void save(const RunState& state) const;
  void prune() const;

  // From the newest to the oldest.
  std::vector<std::filesystem::path> files() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace boxilies
