#pragma once

#include <string>

#include "train/report/history.h"

namespace boxilies {

// A TensorBoard event file is this, and then an event for each row.
std::string events_header();
// One scalar for each number. The step is the iteration, and the clock counts seconds of training.
std::string event_of(const HistoryRow& row);

}  // namespace boxilies
