#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>

#include "env/base/cancel.h"
#include "env/base/error.h"

namespace boxilies {

inline constexpr std::size_t kDefaultSolverBytes = std::size_t{192} << 20;

// What is proved about a final margin. Both ends are included.
struct Bounds {
  int lower = 0;
  int upper = 0;

  bool is_exact() const { return lower == upper; }
  // For the other player.
  Bounds operator-() const { return {-upper, -lower}; }
  bool operator==(const Bounds&) const = default;
};

struct SolverProgress {
  double seconds = 0;
  std::uint64_t nodes = 0;
  Bounds margin;  // So far, of the position given to solve(), solve_all() or margin().
};

struct SolverLimits {
  double seconds = std::numeric_limits<double>::infinity();
  // Both are called every few milliseconds. To act as a limit, the check throws SolverStopped.
  CancelCheck check_cancelled = never_cancelled;
  std::function<void(const SolverProgress&)> progress;
};

// A limit came before the answer. The solver stays sound.
class SolverStopped : public InputError {
 public:
  SolverStopped() : InputError("the position is too large to solve in the time allowed") {}
};

}  // namespace boxilies
