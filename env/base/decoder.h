#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace boxilies {

// Stands for bytes that are not valid in their encoding.
inline constexpr std::string_view kUnreadable = "\uFFFD";

// Turns UTF-8 or UTF-16, with or without a BOM and with any line ends, into UTF-8 with \n. The
// no-break and zero-width spaces of text copied from a page become plain spaces and nothing.
// It takes a byte at a time and never looks ahead, so it can follow a pipe.
class Decoder {
 public:
  enum class Encoding : std::uint8_t { kUnknown, kUtf8, kUtf16Little, kUtf16Big };

  explicit Decoder(Encoding encoding = Encoding::kUnknown) : encoding_(encoding) {}

  // Appends to `text` what `byte` completes.
  void add(char byte, std::string& text);
  // Marks a character that the input ended in the middle of.
  void finish(std::string& text);

 private:
  void detect(std::uint8_t byte, std::string& text);
  void add_utf8(std::uint8_t byte, std::string& text);
  void add_utf16(std::uint8_t byte, std::string& text);
  void emit(char32_t code, std::string& text);

  Encoding encoding_;
  std::optional<std::uint8_t> held_byte_;  // The input's first, or the first of a UTF-16 unit.
  char32_t partial_ = 0;
  char32_t least_ = 0;  // Below this, the UTF-8 sequence under way would be overlong.
  int missing_ = 0;     // The bytes or units that `partial_` still needs.
  bool after_return_ = false;
};

// Reads decoded lines, and waits for no byte past the end of the line that it returns.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 16;

  explicit LineReader(std::istream& input) : input_(input) {}

  // Nothing at the end of the input. Throws InputError for a line over the limit, and the next
  // call goes on after it.
  std::optional<std::string> next();

 private:
  std::istream& input_;
  Decoder decoder_;
};

}  // namespace boxilies
