#pragma once

#include <map>

#include "cli/command.h"
#include "train/train.h"

// What the commands that train share.
namespace boxilies::cli {

class TrainingCommand : public Command {
 protected:
  using Command::Command;

  // CONFIG, --game, --seed, --threads, --set and --init.
  void add_settings(const char* seed_help);
  // request_, with those.
  TrainRequest train_request() const;

  TrainRequest request_;

 private:
  std::vector<std::string> assignments_;
  std::map<std::string, std::optional<std::string>> settings_;  // That have an option of their own.
};

// From now on the first Ctrl-C, kill or hangup only asks the work to save and stop.
void catch_stop_signals();
void release_stop_signals();
bool is_asked_to_stop();
// The CancelCheck for that.
void check_stop_signals();

}  // namespace boxilies::cli
