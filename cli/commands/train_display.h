#pragma once

#include <filesystem>
#include <string>

#include "cli/training.h"
#include "train/report/progress.h"
#include "train/train.h"

namespace boxilies::cli {

// What a person sees of a run: its progress, and a closing summary.
// With `json` the summary is one object, and all else goes to standard error.
class TrainDisplay {
 public:
  TrainDisplay(bool json, NamedCode code);
  ~TrainDisplay() { progress_.clear_bar(); }
  TrainDisplay(const TrainDisplay&) = delete;
  TrainDisplay& operator=(const TrainDisplay&) = delete;

  // It refers to this object.
  TrainObserver observer();
  // In a hurry it plays no matches.
  void summarise(const TrainResult& result, bool in_a_hurry);
  // To follow an error's message. Empty if no run had started.
  std::string advice_after_failure() const;

 private:
  bool json_;
  NamedCode code_;
  Progress progress_;
  std::filesystem::path folder_;
};

}  // namespace boxilies::cli
