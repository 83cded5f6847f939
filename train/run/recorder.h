#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "train/run/run_folder.h"

namespace boxilies {

// Grades a run and writes it to its folder, while the run goes on. One thread uses it at a time.
class Recorder {
 public:
  // What there is to record of one iteration.
  struct Entry {
    MetricsRow row;
    bool is_saved = false;
    std::optional<RunState> state;  // If it is graded or saved.
  };

  // `state` is the run's as it starts, and counts as saved.
  Recorder(RunFolder& folder, const RunState& state, const Backend& backend,
           CancelCheck check_cancelled, int grading_threads);

  // Gives a resumed run's last row the grade that it was stopped without.
  void catch_up(const RunState& state);

  void add(Entry entry) { entries_.push_back(std::move(entry)); }
  // Records the entries. After an exception, the one at hand and those after it are still there.
  void record();
  // Records them without waiting for a grade: the run then goes back to the state that lacks one,
  // and makes up for it when it is resumed. Returns the state that it has saved.
  RunState stop(RunState newest);

  void save(const RunState& state);

  int saved_iteration() const { return saved_iteration_; }
  // What it has written and warned of since the last call.
  std::vector<MetricsRow> take_rows() { return std::exchange(rows_, {}); }
  std::vector<std::string> take_notes();

 private:
  Strength grade(const RunState& state);
  void compare_with_best(const Strength& strength, bool is_last);
  void append(const MetricsRow& row);

  RunFolder& folder_;
  const Backend& backend_;
  CancelCheck check_cancelled_;
  int grading_threads_;
  std::optional<RunMonitor> monitor_;
  std::deque<Entry> entries_;
  int saved_iteration_;
  std::vector<MetricsRow> rows_;
  std::string warning_;
  bool is_behind_ = false;
};

}  // namespace boxilies
