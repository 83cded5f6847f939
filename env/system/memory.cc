#include "env/system/memory.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "env/base/error.h"
#include "env/system/cgroup.h"

namespace boxilies {

double memory_available() {
  double bytes =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  bytes = std::min(bytes, cgroup_limits().bytes);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

void check_room(double bytes, const std::string& what) {
  // Asking reads several files.
  constexpr double kSurelyFree = 1e8;
  if (bytes <= kSurelyFree || bytes <= memory_available()) return;
  throw InputError(
      fmt::format("{} would take up to {:.1f} GB of memory, and {:.1f} GB are available", what,
                  bytes / 1e9, memory_available() / 1e9));
}

}  // namespace boxilies
