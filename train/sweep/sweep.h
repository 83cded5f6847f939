#pragma once

#include "train/sweep/summary.h"

namespace boxilies {

// One thread at a time calls the first two, and any thread the last.
struct SweepObserver {
  Notice notice = [](const std::string&) {};
  Notice progress = [](const std::string&) {};
  CancelCheck check_cancelled =
      never_cancelled;  // Once it throws Cancelled, the runs save and stop.
};

// Trains each setting with each seed, several runs at a time, and writes their summary and report.
// It goes on from whatever the folder holds. A run that fails is in the summary, and the others go
// on. Bad input throws InputError before anything is written.
SweepSummary run_sweep(const SweepRequest& request, const SweepObserver& observer = {});

}  // namespace boxilies
