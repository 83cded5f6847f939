#include "env/system/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>
#include <vector>

#include "env/base/cancel.h"
#include "env/system/disk.h"
#include "env/system/file_lock.h"

namespace boxilies {
namespace {

namespace fs = std::filesystem;

// In the folder that is written to, or in the nearest one above it that exists.
constexpr const char* kWriteLockName = ".boxilies.lock";
constexpr const char* kDraftsName = ".boxilies.unfinished";
constexpr double kMostSecondsToWait = 60;

// On failure errno has the cause.
bool write_all(const fs::path& path, int flags, std::string_view bytes, bool syncs) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (file.number() < 0) return false;
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return !syncs || ::fsync(file.number()) == 0;
}

std::system_error unwritable(const fs::path& path, int cause) {
  return {cause, std::generic_category(), path.string() + ": can't be written"};
}

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

// The right to write in a folder, and the place for its drafts.
class Workspace {
 public:
  explicit Workspace(const fs::path& folder) {
    // The writer before may have made the folder.
    for (const Stopwatch stopwatch; !lock_ || base_ != nearest_existing_folder(folder);) {
      if (stopwatch.seconds() > kMostSecondsToWait) {
        throw InputError("another process is still writing in this folder", {base_});
      }
      lock_.reset();
      base_ = nearest_existing_folder(folder);
      lock_ = FileLock::take(base_ / kWriteLockName);
      if (!lock_) ::poll(nullptr, 0, 5);
    }
    fs::remove_all(drafts());
  }
  ~Workspace() {
    std::error_code ignored;
    fs::remove_all(drafts(), ignored);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  void draft(const fs::path& path, std::string_view bytes) const {
    std::error_code error;
    fs::create_directories(draft_of(path).parent_path(), error);
    if (error) throw unwritable(path, error.value());
    if (!write_all(draft_of(path), O_EXCL, bytes, true)) throw unwritable(path, errno);
  }

  // A folder that is missing arrives whole, with all the drafts that belong in it.
  void place(fs::path path) const {
    while (!fs::exists(path.parent_path())) path = path.parent_path();
    if (!fs::exists(draft_of(path))) return;
    if (::rename(draft_of(path).c_str(), path.c_str()) != 0) throw unwritable(path, errno);
    // Makes the new name survive a power cut. Some file systems can't, and that is no error.
    const Descriptor folder(::open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (folder.number() >= 0) ::fsync(folder.number());
  }

 private:
  fs::path drafts() const { return base_ / kDraftsName; }
  fs::path draft_of(const fs::path& path) const {
    return drafts() / path.lexically_relative(base_);
  }

  fs::path base_;
  std::unique_ptr<FileLock> lock_;
};

// Absolute, without links, and with no slash at its end.
fs::path resolved(const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder));
  return path.has_filename() ? path : path.parent_path();
}

// An empty file holds nothing to lose, and is how a program reserves a name.
bool may_replace(const fs::path& path, const IsOwn& is_own) {
  if (!is_taken(path)) return true;
  return fs::is_regular_file(path) && (fs::is_empty(path) || is_own(path));
}

void check_names_file(const fs::path& path) {
  if (path.has_filename() && !fs::is_directory(path)) return;
  throw InputError(path.string() + " is a folder; name the file to write");
}

}  // namespace

IsOwn holds_exactly(std::string_view bytes) {
  return [size = bytes.size(), sum = checksum(bytes)](const fs::path& path) {
    return fs::file_size(path) == size && checksum(read_start(path, size)) == sum;
  };
}

void put_files(const fs::path& folder, std::span<const OutputFile> files,
               const InTheWay& in_the_way) {
  const fs::path target = resolved(folder);
  const Workspace workspace(target);
  std::vector<bool> is_replaced;
  for (const auto& [name, bytes, is_own] : files) {
    is_replaced.push_back(may_replace(target / name, is_own));
    if (!bytes || is_replaced.back() || in_the_way.notice) continue;
    check_names_file(folder / name);
    throw InputError(fmt::format("{} {}, so it is kept; move it or choose another name",
                                 (folder / name).string(), in_the_way.cause));
  }
  for (const auto& [name, bytes, is_own] : files) {
    if (bytes) workspace.draft(target / name, *bytes);
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    const fs::path& name = files[i].name;
    if (!files[i].bytes) {
      if (is_replaced[i]) fs::remove(target / name);
      continue;
    }
    if (!is_replaced[i]) set_aside(folder / name, "would be replaced", in_the_way.notice);
    workspace.place(target / name);
  }
}

void put_file(const fs::path& path, std::string_view bytes, const IsOwn& is_own,
              const InTheWay& in_the_way) {
  if (!in_the_way.notice) check_names_file(path);
  // A link stays a link.
  const fs::path file =
      fs::is_symlink(path) && fs::is_regular_file(path) ? fs::canonical(path) : path;
  const OutputFile output = {file.filename(), bytes, is_own};
  put_files(file.parent_path(), {&output, 1}, in_the_way);
}

bool put_new_file(const fs::path& path, std::string_view bytes) {
  const fs::path folder = resolved(path.parent_path());
  const Workspace workspace(folder);
  if (is_taken(path)) return false;
  workspace.draft(folder / path.filename(), bytes);
  workspace.place(folder / path.filename());
  return true;
}

void append_file(const fs::path& path, std::string_view bytes, bool syncs) {
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  if (write_all(path, O_APPEND, bytes, syncs)) return;
  const int cause = errno;
  std::ignore = ::truncate(path.c_str(), no_size ? 0 : static_cast<off_t>(size));
  throw unwritable(path, cause);
}

// Growing it first leaves no way for a full disk to cut the last write short.
void replace_end_of_file(const fs::path& path, std::size_t dropped, std::string_view bytes) {
  const auto start = static_cast<off_t>(fs::file_size(path) - dropped);
  append_file(path, std::string(bytes.size() - dropped, '\n'));
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (::pwrite(file.number(), bytes.data(), bytes.size(), start) != std::ssize(bytes)) {
    throw unwritable(path, errno);
  }
}

void set_aside(const fs::path& path, const std::string& cause, const Notice& notice,
               const char* suffix) {
  fs::path name = path.string() + suffix;
  for (int number = 2; is_taken(name); ++number) {
    name = fmt::format("{}.{}{}", path.string(), number, suffix);
  }
  fs::rename(path, name);
  notice(
      fmt::format("{} {}, and is set aside as {}", path.string(), cause, name.filename().string()));
}

bool is_empty_folder(const fs::path& folder) {
  return std::ranges::all_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.path().filename() == kWriteLockName || entry.path().filename() == kDraftsName;
  });
}

void clear_drafts(const fs::path& folder) { const Workspace workspace(resolved(folder)); }

}  // namespace boxilies
