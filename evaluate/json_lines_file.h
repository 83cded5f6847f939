#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "env/base/error.h"
#include "env/system/file_lock.h"

namespace boxilies {

// A file that an evaluation writes, with an object on each line.
class JsonLinesFile {
 public:
  // Its lines are `what`, and begin with `start`. Earlier ones are set aside, and `notice` is told.
  // Throws InputError if the file holds anything else, is being written, or can't be written.
  JsonLinesFile(std::filesystem::path path, const std::string& what, std::string_view start,
                const Notice& notice);

  void append_each(const nlohmann::ordered_json& list) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<FileLock> claim_;
};

}  // namespace boxilies
