#pragma once

#include <filesystem>
#include <string_view>

namespace boxilies {

// A new folder, removed with all that it holds at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// As a user would: whatever is there.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace boxilies
