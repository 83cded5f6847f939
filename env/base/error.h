#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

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

// Hears of something that the user should know, such as a damaged checkpoint.
using Notice = std::function<void(const std::string&)>;

constexpr bool is_control(char byte) { return (byte & 0xe0) == 0 || byte == '\x7f'; }
// Whether a byte of UTF-8 goes on with a character that an earlier byte began.
constexpr bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// The user's text for a message: short, on one line, and with nothing that steers a terminal.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string quoted = "'";
  for (const char byte : text) {
    if (quoted.size() > kLongest + (continues_character(byte) ? 3 : 0)) return quoted + "...'";
    quoted += is_control(byte) ? ' ' : byte;
  }
  return quoted + "'";
}

}  // namespace boxilies
