#pragma once

#include <filesystem>
#include <string>

#include "train/report/history.h"

namespace boxilies {

// A run's rows for TensorBoard, which keeps its file open and would never see one that replaced it.
// So these files only grow. Each start of a run begins a new one, as PyTorch's writer does, and
// that first takes back what earlier files hold beyond the run's rows.
class EventLog {
 public:
  // The earlier files are right up to `iteration`, as far as they go.
  EventLog(std::filesystem::path run_folder, int iteration);

  // Takes each of the run's rows, from the first. It throws std::system_error, as flush() does.
  void add(const HistoryRow& row);
  void flush();

 private:
  std::filesystem::path folder_;
  std::filesystem::path path_;  // Empty until this start has a file.
  int first_step_ = 1;          // Of that file.
  bool has_earlier_files_ = false;
  bool is_due_ = false;
  double start_ = 0;  // When the run would have begun if it had never stopped.
  std::string unwritten_;
};

}  // namespace boxilies
