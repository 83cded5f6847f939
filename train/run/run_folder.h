#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "env/system/file_lock.h"
#include "env/system/output.h"
#include "train/report/events.h"
#include "train/run/checkpoint_series.h"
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
  // Whether a run keeps a bot or a checkpoint under this name.
  static bool is_file_of_run(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const CheckpointSeries& checkpoints() const { return checkpoints_; }

  // Throws InputError if a new run, started from `initial`, would replace a file here.
  void check_unused(const std::optional<Weights>& initial) const;

  std::optional<Weights> initial_bot() const;

  void write_config(const TrainConfig& config, const IsOwn& is_own, const Notice& notice) const;
  // Whether a resume has set a damaged checkpoint aside.
  bool has_damaged_checkpoint() const;
  // Takes the folder back to `iteration`. The rows and drafts that a broken-off run left are
  // removed. Whatever else is in the way is set aside under a new name, and `notice` is told.
  // All that follows needs this first.
  void rewind_to(int iteration, std::span<const CheckpointSeries::Damaged> damaged,
                 const Notice& notice);

  struct Best {
    int iteration = 0;
    double keeps_win = 0;  // Of the bare network.
    double elo = 0;
  };
  // Of the whole checkpoints that have a grade.
  std::optional<Best> best_checkpoint() const;
  void append(const MetricsRow& row);
  // A run that is stopped doesn't wait for a grade, so its last row may get one later.
  bool awaits_strength(int iteration) const;
  void add_strength(const Strength& strength);
  // To the last row, and to the report if that `is_published` with it.
  void add_metrics(const OwnMetrics& metrics, bool is_published);
  // Writes a checkpoint, then publishes it.
  void save(const RunState& state);
  // Brings all that follows from the newest checkpoint up to date: the bot, pruning, the report.
  void publish(const RunState& state);
  // What those have set aside since the last call. They may run on any thread.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  std::string metrics() const;
  bool has_bot_of_checkpoint(int last) const;
  struct Rows {
    std::string kept;  // The whole lines about iterations up to the one that was asked for.
    bool has_other_text = false;
  };
  // Starts the history and the events anew from them. The earlier events hold up to `unchanged`.
  Rows take_up(std::string_view metrics, int last, int unchanged);
  Notice noting() {
    return [this](const std::string& note) { notes_.push_back(note); };
  }

  std::filesystem::path path_;
  CheckpointSeries checkpoints_;
  std::unique_ptr<FileLock> lock_;
  CondensedHistory history_;
  std::optional<EventLog> events_;
  IsOwn is_own_bot_ = never_own;
  std::vector<std::string> notes_;
};

}  // namespace boxilies
