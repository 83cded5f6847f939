#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "evaluate/execution.h"

namespace boxilies {

struct SolveOptions {
  bool all_moves = false;
  double seconds = std::numeric_limits<double>::infinity();       // For all of them,
  double seconds_each = std::numeric_limits<double>::infinity();  // and for any one.
  std::size_t memory_bytes = kDefaultSolverBytes;                 // For all threads together.
};

// Each line has its game. At a limit, or when the check throws Cancelled, the solutions hold what
// has been proved.
std::vector<Solution> solve_lines(std::span<const Line> lines, const SolveOptions& options,
                                  const ExecutionOptions& execution);

[[noreturn]] void refuse_as_beyond_solver(int empty, int within_reach,
                                          const std::string& name = "");
// Throws InputError if it is expected to take more than kSolverSeconds, and says how many empty
// cells would do.
void check_within_reach(const Game& game, const State& state, const std::string& name = "");

}  // namespace boxilies
