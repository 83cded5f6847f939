#include "evaluate/json_lines_file.h"

#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "env/system/disk.h"
#include "env/system/output.h"

namespace boxilies {

JsonLinesFile::JsonLinesFile(std::filesystem::path path, const std::string& what,
                             std::string_view start, const Notice& notice)
    : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the " + what + " need a path");
  try {
    // A pipe or a terminal holds nothing to lose.
    if (!std::filesystem::is_other(path_)) {
      claim_ = claim_file(path_, "evaluation");
      const std::string held =
          std::filesystem::exists(path_) ? read_start(path_, start.size()) : "";
      if (!held.empty() && held != start) {
        throw InputError("holds something other than " + what + ", and is never overwritten",
                         {path_});
      }
      if (!held.empty()) set_aside(path_, "holds earlier " + what, notice);
    }
    append_file(path_, "");
  } catch (const std::system_error& error) {
    throw InputError("can't be written: " + error.code().message(), {path_});
  }
}

void JsonLinesFile::append_each(const nlohmann::ordered_json& list) const {
  std::string text;
  for (const nlohmann::ordered_json& line : list) {
    text += line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }
  append_file(path_, text);
}

}  // namespace boxilies
