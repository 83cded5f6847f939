#include "env/io/unicode.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

using namespace std::string_view_literals;

// `mark` takes the place of each run of invalid units, which are `unit` bytes long.
std::string convert(std::string_view bytes, const char* from, const char* to, std::size_t unit = 1,
                    std::string_view mark = "") {
  iconv_t converter = ::iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), from);
  }
  std::string result;
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t left = bytes.size(); left > 0;) {
    std::array<char, 4096> block;
    char* out = block.data();
    std::size_t room = block.size();
    const bool is_valid = ::iconv(converter, &in, &left, &out, &room) == 0 || errno == E2BIG;
    result.append(block.data(), out);
    if (is_valid) continue;
    if (!result.ends_with(mark)) result += mark;
    in += std::min(unit, left);
    left -= std::min(unit, left);
  }
  ::iconv_close(converter);
  return result;
}

}  // namespace

std::string to_text(std::string_view bytes, const char* encoding) {
  // By way of UTF-32, because from UTF-8 to UTF-8 glibc lets numbers beyond Unicode through.
  const std::string wide =
      convert(bytes, encoding, "UTF-32BE", encoding == "UTF-8"sv ? 1 : 2, "\0\0\xff\xfd"sv);
  return replaced(convert(wide, "UTF-32BE", "UTF-8"), {{"\uFEFF", ""},
                                                       {"\u200B", ""},
                                                       {"\r\n", "\n"},
                                                       {"\r", "\n"},
                                                       {"\u00A0", " "},
                                                       {"\u202F", " "},
                                                       {"\u3000", " "}});
}

// By YAML's rule (1.2, section 5.2): a file starts with a byte order mark or an ASCII character.
const char* encoding_of(std::string_view start) {
  if (start.starts_with("\xfe\xff") || start.starts_with('\0')) return "UTF-16BE";
  return start.starts_with("\xff\xfe") || start.find('\0') == 1 ? "UTF-16LE" : "UTF-8";
}

std::string decode_text(std::string_view bytes, const std::string& source) {
  std::string text = to_text(bytes, encoding_of(bytes));
  check_is_text(text, source);
  return text;
}

void check_is_text(std::string_view text, const std::string& source) {
  const auto control = std::ranges::find_if(
      text, [](char byte) { return is_control(byte) && byte != '\n' && byte != '\t'; });
  if (control == text.end()) return;
  throw InputError(
      fmt::format("holds the control character {:#04x}; save it as plain text in UTF-8",
                  static_cast<int>(*control)),
      {source, 1 + static_cast<int>(std::count(text.begin(), control, '\n'))});
}

std::optional<std::string> LineReader::next() {
  std::string bytes;
  std::size_t length = 0;
  for (char byte = 0; input_.get(byte);) {
    if (std::exchange(after_return_, byte == '\r') && byte == '\n') continue;
    if (bytes.size() <= longest_) bytes += byte;
    if (byte == '\r' || byte == '\n') break;
    ++length;
  }
  if (length > longest_) {
    throw InputError(fmt::format("longer than the limit of {} bytes", longest_));
  }
  if (bytes.find('\0') != std::string::npos) {
    throw InputError("holds the control character 0x00; give it as plain text in UTF-8");
  }
  std::string line = to_text(bytes);
  if (line.empty()) return std::nullopt;
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace boxilies
