#pragma once

#include <filesystem>

namespace boxilies {

// The library that holds train/learner/.
struct PluginFile {
  std::filesystem::path learner;
  std::filesystem::path libtorch;  // To be loaded first. Empty if the learner links its own.
};

// Among those in `folder`. A wheel has one for each release of PyTorch, since LibTorch's interface
// changes with each, and `torch` is the folder of the user's package, or empty. Throws
// std::runtime_error with what to install.
PluginFile plugin_file(const std::filesystem::path& folder, const std::filesystem::path& torch);

}  // namespace boxilies
