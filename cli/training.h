#pragma once

#include <map>

#include "cli/command.h"
#include "train/train.h"

// What the commands that train share.
namespace boxilies::cli {

// No run stores code, so the commands that follow must name it again.
struct NamedCode {
  std::optional<std::string> model;
  std::string options;  // For a resume, each after a space.
};

class TrainingCommand : public Command {
 protected:
  using Command::Command;

  // CONFIG, --game, --seed, --threads, --set, --init, --model, --opponent and --teacher.
  void add_settings(const char* seed_help);
  // request_, with those.
  TrainRequest train_request() const;
  NamedCode named_code() const;

  TrainRequest request_;

 private:
  std::vector<std::string> assignments_;
  std::optional<std::string> init_;
  std::optional<std::string> model_;
  Words opponents_;
  std::map<std::string, std::optional<std::string>> settings_;  // That have an option of their own.
};

// From now on the first Ctrl-C, kill or hangup only asks the work to save and stop.
void catch_stop_signals();
void release_stop_signals();
bool is_asked_to_stop();
// The CancelCheck for that.
void check_stop_signals();

}  // namespace boxilies::cli
