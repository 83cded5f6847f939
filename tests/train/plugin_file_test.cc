#include "train/plugin_file.h"

#include <gmock/gmock.h>

#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

TEST(PluginFile, AWheelTakesTheLearnerForTheInstalledTorchOrSaysWhatToInstall) {
  using testing::HasSubstr;
  const TemporaryFolder temporary;
  const std::filesystem::path folder = temporary / "";
  const auto add = [&](const char* name, const char* text = "") {
    write_file(folder / name, text);
  };
  const auto refuses = [&](const std::filesystem::path& torch, const char* cause) {
    EXPECT_THAT([&] { plugin_file(folder, torch); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  refuses("", "made without LibTorch");

  add("libboxilies_learner-2.9.so");
  add("libboxilies_learner-2.10.so");
  refuses("", "not installed. Run `pip install 'torch>=2.9,<2.11'`");
  add("version.py", "__all__ = ['__version__']\n__version__ = '2.1.0'\n");
  refuses(folder, "can't train with torch 2.1. Run");
  add("version.py", "__all__ = ['__version__']\n__version__ = \"2.10.1+cu130\"\n");
  EXPECT_EQ(plugin_file(folder, folder).learner, folder / "libboxilies_learner-2.10.so");
  EXPECT_EQ(plugin_file(folder, folder).libtorch, folder / "lib/libtorch.so");

  add("libboxilies_learner.so");
  EXPECT_EQ(plugin_file(folder, folder).learner, folder / "libboxilies_learner.so");
  EXPECT_EQ(plugin_file(folder, folder).libtorch, "");
}

}  // namespace
}  // namespace boxilies
