#pragma once

#include <string>

#include "train/report/history.h"

namespace boxilies {

// A whole TensorBoard event file with one scalar for each number. The step is the iteration, and
// the clock counts seconds of training. More rows only add bytes at the end.
std::string tensorboard_events(const History& history);

}  // namespace boxilies
