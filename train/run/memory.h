#pragma once

#include "train/backend.h"

namespace boxilies {

// The least of the machine's memory, its container's and this process's limits, in bytes.
double memory_available();
// At most, by an estimate.
double memory_needed(const TrainConfig& config, const Backend& backend);

// Throws InputError, with an upper estimate and the settings to lower, if the run may need more.
void check_memory(const TrainConfig& config, const Backend& backend,
                  double available = memory_available());

}  // namespace boxilies
