#include "agents/export/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <ranges>

#include "env/base/disk.h"
#include "env/base/error.h"
#include "env/base/text.h"

namespace boxilies {
namespace {

namespace fs = std::filesystem;

// Lists each exported file as its fingerprint, a space and its path.
constexpr const char* kManifestName = ".boxilies-export";
constexpr std::size_t kFingerprintLength = 8;

// A checkout may have changed the line ends, which is no edit.
std::string fingerprint(std::string bytes) {
  std::erase(bytes, '\r');
  return fmt::format("{:08x}", checksum(bytes));
}

std::string fingerprint_at(const fs::path& path) {
  if (!fs::is_regular_file(path)) return "no file";
  return fingerprint(read_file(path, std::numeric_limits<std::size_t>::max()));
}

// Fingerprints by path.
Files read_manifest(const fs::path& folder) {
  Files listed;
  const std::string text = read_file(folder / kManifestName, 1 << 20);
  for (const std::string_view line : split_lines(text)) {
    if (line.size() <= kFingerprintLength) continue;
    const fs::path path = trimmed(line.substr(kFingerprintLength));
    const bool is_inside = path.is_relative() && std::ranges::count(path, "..") == 0;
    if (is_inside) listed[path.string()] = line.substr(0, kFingerprintLength);
  }
  return listed;
}

}  // namespace

void put_files(const fs::path& folder, const Files& files) {
  static std::atomic<int> drafts = 0;  // Threads may export side by side.
  const fs::path target = fs::weakly_canonical(fs::absolute(folder));
  const fs::path base = nearest_existing_folder(target);
  const fs::path draft =
      base / fmt::format(".export-{}-{}{}", ::getpid(), ++drafts, kUnfinishedSuffix);
  try {
    const fs::path below = target.lexically_relative(base);
    for (const auto& [name, bytes] : files) {
      fs::create_directories((draft / below / name).parent_path());
      write_file(draft / below / name, bytes);
    }
    if (base != target) {
      fs::rename(draft / *below.begin(), base / *below.begin());
    } else {
      // Backwards, so that a manifest comes last and never lists what is yet to come.
      for (const auto& [name, bytes] : std::views::reverse(files)) {
        fs::create_directories((target / name).parent_path());
        fs::rename(draft / name, target / name);
      }
    }
    fs::remove_all(draft);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw std::system_error(error.code(), "the export can't be written in " + target.string());
  }
}

void check_replaceable(const fs::path& path, std::string_view signature) {
  if (!path.has_filename() || fs::is_directory(path)) {
    throw InputError(path.string() + " is a folder; name the file to write");
  }
  if (!fs::exists(path) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
  if (fs::is_regular_file(path) && read_start(path, 64).find(signature) != std::string::npos) {
    return;
  }
  throw InputError(path.string() + " exists and is no earlier export, so it is kept");
}

void put_folder(const fs::path& folder, const Files& files) {
  Files before;
  if (fs::exists(folder / kManifestName)) {
    before = read_manifest(folder);
  } else if (fs::is_directory(folder) && !fs::is_empty(folder)) {
    throw InputError(folder.string() +
                     " is not empty and is no earlier export, so it is kept; name a new folder");
  }
  // Files that stay the same are not touched, so that they are not compiled again.
  Files changed = {{kManifestName, ""}};
  for (const auto& [name, bytes] : files) {
    const std::string wanted = fingerprint(bytes);
    changed[kManifestName] += fmt::format("{} {}\n", wanted, name);
    if (fs::exists(folder / name)) {
      const std::string found = fingerprint_at(folder / name);
      if (found == wanted) continue;
      if (found != before[name]) {
        throw InputError((folder / name).string() +
                         " is not as it was exported, so it is kept; move it or name a new folder");
      }
    }
    changed[name] = bytes;
  }
  put_files(folder, changed);
  for (const auto& [name, old] : before) {
    if (!files.contains(name) && fingerprint_at(folder / name) == old) fs::remove(folder / name);
  }
}

}  // namespace boxilies
