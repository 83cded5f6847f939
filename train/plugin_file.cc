#include "train/plugin_file.h"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <set>
#include <stdexcept>
#include <string>

#include "env/system/disk.h"

namespace boxilies {
namespace {

using TorchRelease = std::array<int, 2>;  // Its patches share an interface.

// Zeros unless `format` finds both numbers.
TorchRelease release_in(const std::string& text, const char* format) {
  TorchRelease release{};
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  return std::sscanf(text.c_str(), format, &release[0], &release[1]) == 2 ? release
                                                                          : TorchRelease();
}

TorchRelease installed_release(const std::filesystem::path& torch) {
  const std::string text = read_file(torch / "version.py", 1 << 16);
  return release_in(text.substr(std::min(text.find("__version__ ="), text.size())),
                    "__version__ = %*c%d.%d");
}

}  // namespace

PluginFile plugin_file(const std::filesystem::path& folder, const std::filesystem::path& torch) {
  const std::filesystem::path linked = folder / "libboxilies_learner.so";
  if (std::filesystem::exists(linked)) return {linked};

  std::set<TorchRelease> known;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    known.insert(release_in(file.path().filename(), "libboxilies_learner-%d.%d"));
  }
  known.erase(TorchRelease());
  if (known.empty()) {
    throw std::runtime_error("this build can't train: it was made without LibTorch (" +
                             linked.string() + " is missing)");
  }
  const auto [major, minor] = torch.empty() ? TorchRelease() : installed_release(torch);
  if (known.contains({major, minor})) {
    return {folder / fmt::format("libboxilies_learner-{}.{}.so", major, minor),
            torch / "lib" / "libtorch.so"};
  }
  const TorchRelease oldest = *known.begin();
  const TorchRelease newest = *known.rbegin();
  const std::string advice = fmt::format("Run `pip install 'torch>={}.{},<{}.{}'`", oldest[0],
                                         oldest[1], newest[0], newest[1] + 1);
  if (torch.empty()) {
    throw std::runtime_error("training needs PyTorch, which is not installed. " + advice);
  }
  throw std::runtime_error(
      fmt::format("this boxilies can't train with torch {}.{}. {}, or build boxilies for it with "
                  "`pip install --force-reinstall --no-deps --no-cache-dir SOURCE`",
                  major, minor, advice));
}

}  // namespace boxilies
