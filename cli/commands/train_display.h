#pragma once

#include <cstdio>
#include <filesystem>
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
  // In a hurry it plays no matches.
  void summarise(const TrainResult& result, bool in_a_hurry);
  // To follow an error's message. Empty if no run had started.
  std::string advice_after_failure() const;

 private:
  void start(const std::filesystem::path& folder, const TrainConfig& config, const Totals& totals);
  void show(const MetricsRow& row);
  void show_bar(const Totals& totals, const std::string& status);
  void print_line(const std::string& line);
  void clear_bar();

  bool json_;
  std::FILE* stream_;
  bool is_terminal_;
  bool bar_shown_ = false;
  std::filesystem::path folder_;
  TrainConfig config_;
  Totals at_start_;
  double last_line_seconds_ = 0;
};

}  // namespace boxilies::cli
