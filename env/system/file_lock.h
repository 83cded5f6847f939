#pragma once

#include <filesystem>
#include <memory>

#include "env/system/process.h"

namespace boxilies {

// Keeps other threads, processes and hosts out. It is a POSIX record lock on an empty file, which
// NFS passes on, which no forked child inherits, and which ends with the process.
class FileLock {
 public:
  // Null if another has it. Throws std::system_error.
  static std::unique_ptr<FileLock> take(const std::filesystem::path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  FileLock() = default;

  std::filesystem::path path_;
  Descriptor file_;
};

// For as long as a run or a sweep works in it. Throws InputError, which says that another `user`
// has it.
std::unique_ptr<FileLock> claim_folder(const std::filesystem::path& folder, const char* user);
// The same for a file that grows. It makes the file's folder.
std::unique_ptr<FileLock> claim_file(const std::filesystem::path& path, const char* user);

}  // namespace boxilies
