#pragma once

#include "env/system/memory.h"
#include "train/backend.h"

namespace boxilies {

// At most, by an estimate.
double memory_needed(const TrainConfig& config, const Backend& backend);

// Throws InputError, with an upper estimate and the settings to lower, if the run may need more.
void check_memory(const TrainConfig& config, const Backend& backend,
                  double available = memory_available());

}  // namespace boxilies
