#pragma once

#include <filesystem>

#include "env/base/process.h"

namespace boxilies {

// Keeps other threads, processes and hosts out of a folder. It is a POSIX record lock on a file in
// it, which NFS passes on, which no forked child inherits, and which ends with the process.
class FolderLock {
 public:
  // Throws InputError, which says that another `user` has the folder, or std::system_error.
  FolderLock(const std::filesystem::path& folder, const char* user);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  // False if another process has it.
  bool lock_file();

  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace boxilies
