#pragma once

#include <chrono>
#include <functional>

namespace boxilies {

// The one way to cancel. Long work calls this often, on any of its threads, and it throws to stop
// the work. The exception reaches the caller, and what the work had in hand stays sound.
using CancelCheck = std::function<void()>;

inline void never_cancelled() {}

// For a check that has nothing more to say. A run saves and returns when it meets this.
struct Cancelled {};

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace boxilies
