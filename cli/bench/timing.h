#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace boxilies {

// Does a piece of work and returns how much it was: steps, simulations, moves.
using Workload = std::function<double()>;

// The process's CPU time is little affected by other programs. Threads need the wall's.
enum class Timer : std::uint8_t { kCpu, kWall };

inline constexpr int kRounds = 5;

// One number for each round of a race.
using Rounds = std::vector<double>;

// The work per second of each workload, which runs for `seconds` in all after a warm-up. They take
// turns, so a change in the machine's load meets them alike.
std::vector<Rounds> race(std::span<const Workload> workloads, double seconds, Timer timer);

// Round by round.
Rounds quotients(Rounds above, const Rounds& below);

struct Spread {
  double median = 0;
  double low = 0;
  double high = 0;
};
Spread spread_of(Rounds rounds);

// How far the process's resident memory rises during `work`, in bytes, if the system can tell.
std::optional<double> peak_memory_of(const std::function<void()>& work);

std::string cpu_name();

}  // namespace boxilies
