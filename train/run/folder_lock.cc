#include "train/run/folder_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "env/base/error.h"
#include "train/run/files.h"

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

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder, const char* user)
    : path_(std::filesystem::canonical(folder) / kLockFileName) {
  const std::scoped_lock lock(held_locks().mutex);
  if (held_locks().files.contains({::getpid(), path_}) || !lock_file()) {
    throw InputError(std::string("another ") + user + " is using this folder", {folder});
  }
  held_locks().files.emplace(::getpid(), path_);
}

FolderLock::~FolderLock() {
  const std::scoped_lock lock(held_locks().mutex);
  if (held_locks().files.erase({::getpid(), path_}) > 0) ::unlink(path_.c_str());
  file_.reset();
}

bool FolderLock::lock_file() {
  while (true) {
    file_.reset(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (file_.number() < 0) {
      throw std::system_error(errno, std::generic_category(),
                              path_.parent_path().string() + ": can't be written");
    }
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    // Some network file systems have no locks. That is no reason not to train there.
    if (::fcntl(file_.number(), F_SETLK, &whole) != 0) return errno != EACCES && errno != EAGAIN;
    // Its last holder may have removed it just now.
    if (struct stat status{}; ::fstat(file_.number(), &status) != 0 || status.st_nlink > 0) {
      return true;
    }
  }
}

}  // namespace boxilies
