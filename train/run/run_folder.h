#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "train/run/checkpoint_series.h"
#include "train/run/folder_lock.h"
#include "train/run/metrics.h"

namespace boxilies {

// The folder of a run, held against other trainers. Writing throws std::system_error and leaves the
// run resumable.
class RunFolder {
 public:
  // Makes the folder if it is missing. Throws InputError if another trainer has it.
  explicit RunFolder(std::filesystem::path path);

  // Makes a folder under runs/ that was not there, named after `label` and the time.
  static std::filesystem::path make_new(const std::string& label);
  static bool holds_run(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const CheckpointSeries& checkpoints() const { return checkpoints_; }

  // Throws InputError if a new run, started from `initial`, would replace a file here.
  void check_unused(const std::optional<Weights>& initial) const;

  std::optional<Weights> initial_bot() const;

  void write_config(const TrainConfig& config) const;
  // Whether a resume has set a damaged checkpoint aside.
  bool has_damaged_checkpoint() const;
  // Takes the folder back to `iteration`. The rows and drafts that a broken-off run left are
  // removed. Whatever else is in the way is set aside under a new name, and `notice` is told.
  void rewind_to(int iteration, std::span<const CheckpointSeries::Damaged> damaged,
                 const Notice& notice) const;
  // Keeps a copy of a file that is about to be rewritten.
  void copy_aside(const char* name, const Notice& notice) const;

  struct Best {
    int iteration = 0;
    double keeps_win = 0;  // Of the bare network.
    double elo = 0;
  };
  // Of the whole checkpoints that have a grade.
  std::optional<Best> best_checkpoint() const;
  void append(const MetricsRow& row) const;
  // A run that is stopped doesn't wait for a grade, so its last row may get one later.
  bool awaits_strength(int iteration) const;
  void add_strength(const Strength& strength) const;
  // Writes a checkpoint, then publishes it.
  void save(const RunState& state) const;
  // Brings all that follows from the newest checkpoint up to date: the bot, pruning, the report.
  void publish(const RunState& state) const;

 private:
  std::string metrics() const;
  bool has_bot_of_checkpoint(int last) const;

  std::filesystem::path path_;
  CheckpointSeries checkpoints_;
  std::optional<FolderLock> lock_;
};

}  // namespace boxilies
