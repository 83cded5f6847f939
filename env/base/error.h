#pragma once

#include <stdexcept>
#include <string>

namespace boxilies {

struct Place {
  std::string source;  // A file, or whatever else the input came from. Empty if that is plain.
  int line = 0;        // From 1; 0 if the source has no lines.
};

// Something that the user gave is wrong. Commands print "source:line: cause" and exit with
// status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& what_is_wrong, const Place& where = {})
      : std::runtime_error(prefix(where) + what_is_wrong), cause(what_is_wrong), place(where) {}

  std::string cause;
  Place place;

 private:
  static std::string prefix(const Place& where) {
    if (where.source.empty()) return "";
    return where.source + (where.line > 0 ? ":" + std::to_string(where.line) : "") + ": ";
  }
};

}  // namespace boxilies
