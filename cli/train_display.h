#pragma once

#include <optional>
#include <string>

#include "train/train.h"

namespace boxilies::cli {

// What a person sees of a run: a bar on a terminal, plain lines elsewhere, and a closing summary.
// With `json` the summary is one object, and all else goes to standard error.
class TrainDisplay {
 public:
  explicit TrainDisplay(bool json);
  ~TrainDisplay() { clear_bar(); }
  TrainDisplay(const TrainDisplay&) = delete;
  TrainDisplay& operator=(const TrainDisplay&) = delete;

  // It refers to this object.
  TrainObserver observer();
  void summarise(const TrainResult& result);

 private:
  void show(const MetricsRow& row);
  void print_line(const std::string& line);
  void clear_bar();

  bool json_;
  std::FILE* stream_;
  bool is_terminal_;
  bool bar_shown_ = false;
  TrainConfig config_;
  Totals at_start_;
  double last_line_seconds_ = 0;
};

}  // namespace boxilies::cli
