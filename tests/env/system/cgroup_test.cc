#include "env/system/cgroup.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "env/system/disk.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

CgroupLimits limits_with(const std::string& own, const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  const auto put = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root / path).parent_path());
    write_file(root / path, text + "\n");
  };
  put("proc/self/cgroup", own);
  for (const auto& [path, text] : files) put("sys/fs/cgroup/" + path, text);
  return cgroup_limits(root / "");
}

TEST(Cgroup, TheTightestLimitAboveTheProcessCounts) {
  const CgroupLimits slurm =
      limits_with("0::/slurm/job/step", {{"slurm/cpu.max", "250000 100000"},
                                         {"slurm/job/cpu.max", "max 100000"},
                                         {"slurm/job/memory.max", "4000"},
                                         {"slurm/job/step/memory.max", "max"},
                                         {"other/memory.max", "1"}});
  EXPECT_EQ(slurm.cores, 2.5);
  EXPECT_EQ(slurm.bytes, 4000);
}

TEST(Cgroup, AContainerOfTheFirstVersionSeesItsOwnAtTheTop) {
  const CgroupLimits docker = limits_with("4:memory:/docker/a\n3:cpu,cpuacct:/docker/a",
                                          {{"cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                                           {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                                           {"memory/memory.limit_in_bytes", "5000"}});
  EXPECT_EQ(docker.cores, 2);
  EXPECT_EQ(docker.bytes, 5000);
  EXPECT_TRUE(std::isinf(
      limits_with("3:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}})
          .cores));
}

}  // namespace
}  // namespace boxilies
