#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "evaluate/execution.h"
#include "python/bindings/interpreter.h"

namespace boxilies::python {

// The seed and the threads.
using Execution = std::pair<std::uint64_t, int>;

inline ExecutionOptions execution_of(Execution given) {
  return {given.first, given.second, check_interrupt};
}

// For work that keeps what it has when Ctrl-C comes. Its check throws Cancelled then, and the
// package raises KeyboardInterrupt with that part. `progress` is None or takes the share done.
class LongWork {
 public:
  explicit LongWork(Execution given, py::handle progress = {}) : execution_(execution_of(given)) {
    execution_.check_cancelled = [this] { check(); };
    if (!progress || progress.is_none()) return;
    execution_.progress = [this, progress](double share) {
      const int percent = static_cast<int>(100 * share);
      if (percent <= told_percent_) return;
      const WithGil gil;
      if (percent > told_percent_.exchange(std::max<int>(percent, told_percent_))) {
        call(progress, share);
      }
    };
  }
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;

  const ExecutionOptions& execution() const { return execution_; }
  bool was_interrupted() const { return was_interrupted_; }

 private:
  void check() {
    try {
      check_interrupt();
    } catch (const py::error_already_set& error) {
      const WithGil gil;
      if (!error.matches(PyExc_KeyboardInterrupt)) throw;
      was_interrupted_ = true;
    }
    if (was_interrupted_) throw Cancelled();
  }

  ExecutionOptions execution_;
  std::atomic<int> told_percent_ = 0;
  std::atomic<bool> was_interrupted_ = false;
};

}  // namespace boxilies::python
