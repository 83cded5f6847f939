#include "env/base/decoder.h"

#include <bit>
#include <utility>

#include "env/base/error.h"

namespace boxilies {
namespace {

constexpr char32_t kReplacement = 0xfffd;

bool is_high_surrogate(char32_t code) { return code >= 0xd800 && code < 0xdc00; }
bool is_low_surrogate(char32_t code) { return code >= 0xdc00 && code < 0xe000; }

void append_utf8(char32_t code, std::string& text) {
  int more = 0;
  for (const char32_t bound : {0x80, 0x800, 0x10000}) more += code >= bound ? 1 : 0;
  const char32_t lead = more == 0 ? 0 : 0xff80 >> more;
  text += static_cast<char>(lead | code >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * more)) & 0x3f));
}

}  // namespace

void Decoder::add(char byte, std::string& text) {
  const auto value = static_cast<std::uint8_t>(byte);
  if (encoding_ == Encoding::kUnknown) {
    detect(value, text);
  } else if (encoding_ == Encoding::kUtf8) {
    add_utf8(value, text);
  } else {
    add_utf16(value, text);
  }
}

void Decoder::finish(std::string& text) {
  const bool held_back =
      held_byte_ && (encoding_ != Encoding::kUnknown || *held_byte_ == 0 || *held_byte_ >= 0xfe);
  if (missing_ > 0 || held_back) emit(kReplacement, text);
  missing_ = 0;
  held_byte_.reset();
}

// An ASCII first byte means the same in UTF-8 and little-endian UTF-16, so it need not wait.
void Decoder::detect(std::uint8_t byte, std::string& text) {
  if (!held_byte_) {
    held_byte_ = byte;
    if (byte != 0 && byte < 0xfe) add_utf8(byte, text);
    return;
  }
  const std::uint8_t first = *held_byte_;
  held_byte_.reset();
  if (first == 0 || (first == 0xfe && byte == 0xff)) {
    encoding_ = Encoding::kUtf16Big;
    if (first == 0) emit(byte, text);
  } else if ((first < 0x80 && byte == 0) || (first == 0xff && byte == 0xfe)) {
    encoding_ = Encoding::kUtf16Little;
  } else {
    encoding_ = Encoding::kUtf8;
    if (first >= 0xfe) emit(kReplacement, text);
    add_utf8(byte, text);
  }
}

void Decoder::add_utf8(std::uint8_t byte, std::string& text) {
  const int ones = std::countl_one(byte);
  if (missing_ > 0 && ones == 1) {
    partial_ = partial_ << 6 | (byte & 0x3f);
    if (--missing_ == 0) emit(partial_ >= least_ ? partial_ : kReplacement, text);
    return;
  }
  if (std::exchange(missing_, 0) > 0) emit(kReplacement, text);
  if (ones < 2 || ones > 4) {
    emit(ones == 0 ? byte : kReplacement, text);
    return;
  }
  missing_ = ones - 1;
  partial_ = byte & (0x7f >> ones);
  least_ = ones == 2 ? 0x80 : 1 << (5 * ones - 4);
}

void Decoder::add_utf16(std::uint8_t byte, std::string& text) {
  if (!held_byte_) {
    held_byte_ = byte;
    return;
  }
  const char32_t unit =
      encoding_ == Encoding::kUtf16Big ? *held_byte_ << 8 | byte : byte << 8 | *held_byte_;
  held_byte_.reset();
  if (std::exchange(missing_, 0) > 0) {
    if (is_low_surrogate(unit)) {
      emit(0x10000 + ((partial_ & 0x3ff) << 10 | (unit & 0x3ff)), text);
      return;
    }
    emit(kReplacement, text);
  }
  if (is_high_surrogate(unit)) {
    partial_ = unit;
    missing_ = 1;
  } else {
    emit(unit, text);
  }
}

void Decoder::emit(char32_t code, std::string& text) {
  if (code == U'\uFEFF' || code == U'\u200B') return;
  if (std::exchange(after_return_, code == '\r') && code == '\n') return;
  if (code == '\r') code = '\n';
  if (code == U'\u00A0' || code == U'\u202F' || code == U'\u3000') code = ' ';
  if (code > 0x10ffff || is_high_surrogate(code) || is_low_surrogate(code)) code = kReplacement;
  append_utf8(code, text);
}

std::optional<std::string> LineReader::next() {
  std::string line;
  bool too_long = false;
  for (char byte = 0; !line.ends_with('\n') && input_.get(byte);) {
    if (line.size() > kLongestLine) {
      too_long = true;
      line.clear();
    }
    decoder_.add(byte, line);
  }
  if (!input_) decoder_.finish(line);
  if (too_long) {
    throw InputError("longer than the limit of " + std::to_string(kLongestLine) + " bytes");
  }
  if (line.empty()) return std::nullopt;
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

}  // namespace boxilies
