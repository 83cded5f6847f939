#include "env/system/cgroup.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace boxilies {
namespace {

// No limit is written as `max` or -1.
void tighten(CgroupLimits& limits, const std::filesystem::path& group) {
  for (const char* const name : {"memory.max", "memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(group / name) >> bytes) {
      limits.bytes = std::min(limits.bytes, bytes);
    }
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

}  // namespace

CgroupLimits cgroup_limits(const std::filesystem::path& root) {
  CgroupLimits limits;
  std::ifstream lines(root / "proc/self/cgroup");
  // Version 2 names no controllers, and version 1 has a folder for each list of them.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const auto& name : std::filesystem::path(path).relative_path()) {
      tighten(limits, group /= name);
    }
  }
  return limits;
}

}  // namespace boxilies
