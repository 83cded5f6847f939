#pragma once

#include "train/config/config.h"

namespace boxilies {

// An upper estimate of a run's peak, in bytes.
double memory_needed(const TrainConfig& config);

// The least of the machine's memory, its container's and this process's limits, in bytes.
double memory_available();

// Throws InputError, with the estimate and the settings to lower, if the run needs more than that.
void check_memory(const TrainConfig& config, double available = memory_available());

}  // namespace boxilies
