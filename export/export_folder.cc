#include "export/export_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "env/io/text.h"
#include "env/system/disk.h"
#include "env/system/seal.h"

namespace boxilies {
namespace {

namespace fs = std::filesystem;

// Lists each exported file as its fingerprint, a space and its path.
constexpr const char* kManifestName = ".boxilies-export";
constexpr std::size_t kFingerprintLength = 8;

std::string fingerprint_text(const std::string& bytes) {
  return fmt::format("{:08x}", fingerprint(bytes));
}

IsOwn has_fingerprint(const std::string& wanted) {
  return
      [=](const fs::path& path) { return fingerprint_text(read_file(path, SIZE_MAX)) == wanted; };
}

// Fingerprints by path.
Files parse_manifest(const std::string& text) {
  Files listed;
  for (const std::string_view line : split_lines(text)) {
    if (line.size() <= kFingerprintLength) continue;
    const fs::path path = trimmed(line.substr(kFingerprintLength));
    const bool is_inside = path.is_relative() && std::ranges::count(path, "..") == 0;
    if (is_inside) listed[path.string()] = line.substr(0, kFingerprintLength);
  }
  return listed;
}

}  // namespace

void put_export_folder(const fs::path& folder, const Files& files, const std::string& main_file) {
  const std::string old_manifest =
      fs::exists(folder / kManifestName) ? read_file(folder / kManifestName, 1 << 20) : "";
  Files before = parse_manifest(old_manifest);
  if (!before.contains(main_file) && fs::is_directory(folder) && !is_empty_folder(folder)) {
    throw InputError(fmt::format("{} {}, so it is kept; name a new folder", folder.string(),
                                 before.empty() ? "is not empty and is no earlier export"
                                                : "holds an export of another format"));
  }
  std::string manifest;
  std::vector<OutputFile> changes;
  for (const auto& [name, bytes] : files) {
    const std::string wanted = fingerprint_text(bytes);
    manifest += fmt::format("{} {}\n", wanted, name);
    // Files that stay the same are not touched, so that they are not compiled again.
    if (fs::is_regular_file(folder / name) && has_fingerprint(wanted)(folder / name)) continue;
    changes.push_back({name, bytes, has_fingerprint(before[name])});
  }
  // It never lists what is yet to come, and it shows whether another export came in between.
  changes.push_back({kManifestName, manifest, holds_exactly(old_manifest)});
  for (const auto& [name, old] : before) {
    if (!files.contains(name)) changes.push_back({name, std::nullopt, has_fingerprint(old)});
  }
  put_files(folder, changes, InTheWay::refuse("is not as it was exported"));
}

}  // namespace boxilies
