#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace boxilies {

// Bytes as editors save them, turned into UTF-8 with \n line ends. The no-break and zero-width
// spaces of text copied from a page become plain spaces and nothing.

// Stands for bytes that are not valid in their encoding.
inline constexpr std::string_view kUnreadable = "\uFFFD";

// `encoding` is a name that iconv knows.
std::string to_text(std::string_view bytes, const char* encoding = "UTF-8");

// Of a file that starts so: UTF-8, or UTF-16 as Windows saves it.
const char* encoding_of(std::string_view start);

// A whole file. Throws InputError, with `source` and the line, if it is not text.
std::string decode_text(std::string_view bytes, const std::string& source);

// The check of that.
void check_is_text(std::string_view text, const std::string& source);

// Lines of UTF-8. It waits for no byte past the end of the line that it returns.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 16;

  explicit LineReader(std::istream& input, std::size_t longest = kLongestLine)
      : input_(input), longest_(longest) {}

  // Nothing at the end of the input. Throws InputError for a line that is over the limit or has a
  // zero byte, and the next call goes on after it.
  std::optional<std::string> next();

 private:
  std::istream& input_;
  std::size_t longest_;
  bool after_return_ = false;
};

}  // namespace boxilies
