#include "cli/bench/timing.h"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <fstream>

#include "env/io/text.h"

namespace boxilies {
namespace {

double now(Timer timer) {
  timespec time{};
  ::clock_gettime(timer == Timer::kCpu ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double rate_of(const Workload& workload, double seconds, Timer timer) {
  const double start = now(timer);
  double work = 0;
  for (int calls = 1;; calls += 1 + calls / 8) {
    // Reading the clock is a system call, so it is read ever more rarely.
    for (int call = 0; call < calls; ++call) work += workload();
    const double elapsed = now(timer) - start;
    if (elapsed >= seconds) return work / elapsed;
  }
}

// From a file with lines of `key: value`.
std::optional<std::string> entry_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Rounds> race(std::span<const Workload> workloads, double seconds, Timer timer) {
  for (const Workload& workload : workloads) workload();
  std::vector<Rounds> rates(workloads.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < workloads.size(); ++i) {
      rates[i].push_back(rate_of(workloads[i], seconds / kRounds, timer));
    }
  }
  return rates;
}

Rounds quotients(Rounds above, const Rounds& below) {
  std::ranges::transform(above, below, above.begin(), std::divides());
  return above;
}

Spread spread_of(Rounds rounds) {
  std::ranges::sort(rounds);
  return {rounds[rounds.size() / 2], rounds.front(), rounds.back()};
}

std::optional<double> peak_memory_of(const std::function<void()>& work) {
#ifdef __GLIBC__
  // Memory that was freed but is still resident would be used again unseen.
  ::malloc_trim(0);
#endif
  const bool peak_is_reset = (std::ofstream("/proc/self/clear_refs") << "5" << std::flush).good();
  const auto before = entry_of("/proc/self/status", "VmRSS");
  work();
  const auto peak = entry_of("/proc/self/status", "VmHWM");
  if (!peak_is_reset || !before || !peak) return std::nullopt;
  return 1024 * std::max(0.0, std::stod(*peak) - std::stod(*before));
}

std::string cpu_name() { return entry_of("/proc/cpuinfo", "model name").value_or("unknown CPU"); }

}  // namespace boxilies
