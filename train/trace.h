#pragma once

#include <algorithm>

namespace boxilies {

// Where the CPU seconds of one iteration went. Grading and saving run beside it, and are left out.
struct Trace {
  double work = 0;    // All of them.
  double serial = 0;  // Outside any task, on the one thread that leads.
  // What no number of threads shortens: the longest task of each stage of each step, and the
  // longest task of self-play.
  double learning_span = 0;
  double playing_span = 0;

  // Updates follow one another, and an iteration's games lead to those of the next but one.
  double span() const {
    const double update = serial + learning_span;
    return std::max(update, (update + playing_span) / 2);
  }
  // The speed against one core, by the bounds on a greedy scheduler (Brent, 1974).
  double least_speedup(int cores) const { return work / ((work - span()) / cores + span()); }
  double most_speedup(int cores) const { return work / std::max(work / cores, span()); }
};

}  // namespace boxilies
