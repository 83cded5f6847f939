#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace boxilies {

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
