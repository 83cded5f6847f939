#include <gtest/gtest.h>

#include <filesystem>

#include "env/system/disk.h"
#include "tests/fuzz/targets.h"

namespace boxilies {
namespace {

// The fuzzer starts from the files called sound-*. The others are what it has found.
TEST(FuzzInputs, SoundOnesAreAcceptedAndFindingsDoNoHarm) {
  for (const auto& [name, target] : fuzz_targets()) {
    int sound = 0;
    for (const auto& entry :
         std::filesystem::directory_iterator(BOXILIES_SOURCE_DIR "/tests/data/fuzz/" + name)) {
      SCOPED_TRACE(entry.path());
      const bool accepted = target(read_file(entry.path(), 1 << 20));
      if (!entry.path().filename().string().starts_with("sound-")) continue;
      EXPECT_TRUE(accepted);
      ++sound;
    }
    EXPECT_GT(sound, 0) << name;
  }
}

}  // namespace
}  // namespace boxilies
