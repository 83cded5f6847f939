#pragma once

#include <array>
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

// With a space for each control character, line separator and mark of direction, which would steer
// a terminal or turn the text around it.
inline std::string printable(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 5> kRanges = {
      {{"\xc2\x80", "\xc2\x9f"},
       {"\xd8\x9c", "\xd8\x9c"},
       {"\xe2\x80\x8e", "\xe2\x80\x8f"},
       {"\xe2\x80\xa8", "\xe2\x80\xae"},    // NOLINT(misc-misleading-bidirectional)
       {"\xe2\x81\xa6", "\xe2\x81\xa9"}}};  // NOLINT(misc-misleading-bidirectional)
  std::string result;
  while (!text.empty()) {
    std::size_t steering = is_control(text[0]) ? 1 : 0;
    for (const auto& [first, last] : kRanges) {
      const std::string_view start = text.substr(0, first.size());
      if (start >= first && start <= last) steering = start.size();
    }
    result += steering > 0 ? ' ' : text[0];
    text.remove_prefix(steering > 0 ? steering : 1);
  }
  return result;
}

// The user's text for a message: short, on one line, and printable.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string quoted = "'";
  for (const char byte : printable(text.substr(0, 4 * kLongest))) {
    if (quoted.size() > kLongest + (continues_character(byte) ? 3 : 0)) return quoted + "...'";
    quoted += byte;
  }
  return quoted + "'";
}

}  // namespace boxilies
