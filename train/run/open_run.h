#pragma once

#include <memory>

#include "train/run/run_folder.h"
#include "train/train.h"

namespace boxilies {

struct OpenRun {
  std::unique_ptr<RunFolder> folder;
  RunState state;
  std::shared_ptr<const Backend> backend;
  Roster roster;
};

// Starts or resumes the run that is asked for. All is checked before anything is written.
OpenRun open_run(const TrainRequest& request, const TrainObserver& observer);

// What open_run() would start, with nothing written. Throws as that does.
TrainConfig config_of_new_run(const TrainRequest& asked);

// The settings that would have no effect in it, whether it asks for them or not.
std::vector<IdleSetting> idle_settings_of_new_run(const TrainRequest& request);

}  // namespace boxilies
