#include "env/io/unicode.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

using namespace std::string_view_literals;

struct TextEncoding {
  const char* name;
  std::string_view line_feed;
  std::string_view carriage_return;
};

// By YAML's rule (1.2, section 5.2): a file starts with a byte order mark or an ASCII character.
TextEncoding encoding_of(std::string_view file) {
  if (file.starts_with("\xfe\xff") || file.starts_with('\0')) {
    return {"UTF-16BE", "\0\n"sv, "\0\r"sv};
  }
  if (file.starts_with("\xff\xfe") || file.find('\0') == 1) return {"UTF-16LE", "\n\0"sv, "\r\0"sv};
  return {"UTF-8", "\n", "\r"};
}

// `mark` takes the place of each run of invalid units, which are `unit` bytes long.
std::string convert(std::string_view bytes, const char* from, const char* to, std::size_t unit = 1,
                    std::string_view mark = "") {
  iconv_t converter = ::iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), from);
  }
  std::string result(4 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = result.data();
  std::size_t left = bytes.size();
  for (std::size_t room = result.size();
       left > 0 && ::iconv(converter, &in, &left, &out, &room) != 0;) {
    if (!std::string_view(result.data(), out).ends_with(mark)) out += mark.copy(out, room);
    in += std::min(unit, left);
    left -= std::min(unit, left);
  }
  ::iconv_close(converter);
  return result.substr(0, out - result.data());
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

std::string decode_text(std::string_view bytes, const std::string& source) {
  std::string text = to_text(bytes, encoding_of(bytes).name);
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
  bool is_too_long = false;
  for (char byte = 0; input_.get(byte);) {
    if (start_.size() < 2) start_ += byte;
    bytes += byte;
    const auto [name, feed, carriage_return] = encoding_of(start_);
    if (++bytes_read_ % feed.size() != 0) continue;
    const bool follows_return = std::exchange(after_return_, bytes.ends_with(carriage_return));
    // Half a unit is the rest of a first line end, which was taken for UTF-8.
    if (bytes.size() < feed.size()) after_return_ = follows_return;
    if (bytes.size() < feed.size() || (follows_return && bytes == feed)) {
      bytes.clear();
    } else if (after_return_ || bytes.ends_with(feed)) {
      break;
    } else if (bytes.size() > longest_ * feed.size()) {
      is_too_long = true;
      bytes.clear();
    }
  }
  if (is_too_long) throw InputError(fmt::format("longer than the limit of {} bytes", longest_));
  std::string line = to_text(bytes, encoding_of(start_).name);
  if (line.empty()) return std::nullopt;
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace boxilies
