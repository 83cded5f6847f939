#pragma once

#include <filesystem>
#include <limits>

namespace boxilies {

// What a container, Slurm or systemd allows this process.
struct CgroupLimits {
  double cores = std::numeric_limits<double>::infinity();
  double bytes = std::numeric_limits<double>::infinity();
};

// The tightest of its own cgroup and those above it, in either version. `root` holds proc/ and
// sys/.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace boxilies
