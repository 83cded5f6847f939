#include "env/system/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "env/base/error.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

// Such a lock doesn't keep out the process that has it, which even loses it by closing the file.
struct HeldLocks {
  std::mutex mutex;
  std::set<std::pair<pid_t, std::filesystem::path>> files;
};

HeldLocks& held_locks() {
  static HeldLocks held;
  return held;
}

// False if another process has it.
bool open_locked(const std::filesystem::path& path, Descriptor& file) {
  while (true) {
    file.reset(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (file.number() < 0) {
      throw std::system_error(errno, std::generic_category(),
                              path.parent_path().string() + ": can't be written");
    }
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    // Some network file systems have no locks. That is no reason not to work there.
    if (::fcntl(file.number(), F_SETLK, &whole) != 0) return errno != EACCES && errno != EAGAIN;
    // Its last holder may have removed it just now.
    if (struct stat status{}; ::fstat(file.number(), &status) != 0 || status.st_nlink > 0) {
      return true;
    }
  }
}

}  // namespace

std::unique_ptr<FileLock> FileLock::take(const std::filesystem::path& path) {
  const auto own = std::filesystem::canonical(path.parent_path()) / path.filename();
  // It is destroyed after the mutex is free again.
  std::unique_ptr<FileLock> taken(new FileLock());
  const std::scoped_lock lock(held_locks().mutex);
  if (held_locks().files.contains({::getpid(), own}) || !open_locked(own, taken->file_)) {
    taken->file_.reset();
    return nullptr;
  }
  held_locks().files.emplace(::getpid(), taken->path_ = own);
  return taken;
}

FileLock::~FileLock() {
  const std::scoped_lock lock(held_locks().mutex);
  // With something in it, the file is somebody else's.
  if (held_locks().files.erase({::getpid(), path_}) > 0 &&
      ::lseek(file_.number(), 0, SEEK_END) == 0) {
    ::unlink(path_.c_str());
  }
  file_.reset();
}

std::unique_ptr<FileLock> claim_folder(const std::filesystem::path& folder, const char* user) {
  if (auto lock = FileLock::take(folder / ".lock")) return lock;
  throw InputError(fmt::format("another {} is using this folder", user), {folder});
}

std::unique_ptr<FileLock> claim_file(const std::filesystem::path& path, const char* user) {
  const auto file = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  check_writable_folder(file.parent_path());
  std::filesystem::create_directories(file.parent_path());
  const std::string name = fmt::format(".boxilies-{:08x}.lock", checksum(file.filename().string()));
  if (auto lock = FileLock::take(file.parent_path() / name)) return lock;
  throw InputError(fmt::format("another {} is writing this file", user), {path});
}

}  // namespace boxilies
