#include "env/io/text.h"

#include <gmock/gmock.h>

#include <sstream>

#include "env/io/unicode.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

using namespace std::string_literals;

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian}) {
      bytes += static_cast<char>(high ? unit >> 8 : unit);
    }
  }
  return bytes;
}

TEST(Text, EveryEncodingAndLineEndGivesTheSameText) {
  const std::string expected = "a é\n石 🎲\n\nb\n";
  std::vector<std::string> files = {expected, "\uFEFFa\u00A0é\r\n石 🎲\r\n\r\nb\r\n",
                                    "a é\r石\u200B 🎲\r\rb\r"};
  for (const bool big_endian : {false, true}) {
    files.push_back(utf16_bytes(u"\uFEFFa é\r\n石 🎲\r\n\r\nb\r\n", big_endian));
    files.push_back(utf16_bytes(u"a é\n石 🎲\n\nb\n", big_endian));
  }
  for (const std::string& file : files) EXPECT_EQ(decode_text(file, "f"), expected);
  std::string long_text;
  while (long_text.size() < 20'000) long_text += expected;
  EXPECT_EQ(decode_text(long_text, "f"), long_text);
}

TEST(Text, BrokenCharactersAreMarkedAndBinaryFilesRefused) {
  for (const std::string& bytes : {"\xe9"s, "\xff"s, "\xc0\x80"s, "\xed\xa0\x80"s, "\xe2\x82"s,
                                   "\xf4\x90\x80\x80"s, "\xff\xfe\x00\xd8"s, "\xff\xfe\x41"s}) {
    EXPECT_EQ(decode_text(bytes, "f"), kUnreadable);
  }
  EXPECT_THAT(refusal_of([] { decode_text("ab\nc\0"s, "f"); }),
              testing::StartsWith("f:2: holds the control character 0x00"));
}

TEST(Text, TheLineReaderTakesNoByteBeyondItsLine) {
  const std::vector<std::array<std::string, 2>> inputs = {
      {"\n", "b"}, {"\r", "b\r"}, {"\uFEFF\r", "\nb\r\n"}};
  for (const auto& [first, rest] : inputs) {
    std::istringstream input(first + rest);
    LineReader reader(input);
    EXPECT_EQ(reader.next(), "");
    EXPECT_EQ(input.tellg(), first.size());
    EXPECT_EQ(reader.next(), "b");
    EXPECT_EQ(reader.next(), std::nullopt);
  }
}

TEST(Text, TheLineReaderAsksForUtf8) {
  std::istringstream input(utf16_bytes(u"\uFEFFa\n", false));
  EXPECT_THAT(refusal_of([&] { LineReader(input).next(); }), testing::HasSubstr("in UTF-8"));
}

TEST(Text, TheLineReaderRefusesAHugeLineAndGoesOn) {
  std::istringstream input(std::string(3 * LineReader::kLongestLine, 'a') + "\nb\n");
  LineReader reader(input);
  EXPECT_THAT(refusal_of([&] { reader.next(); }), testing::HasSubstr("limit"));
  EXPECT_EQ(reader.next(), "b");
}

TEST(Text, WholeNumbers) {
  const std::vector<std::pair<std::string, std::int64_t>> numbers = {
      {"1e6", 1'000'000}, {"1E+3", 1000},
      {"2.5e3", 2500},    {"1_000", 1000},
      {"010", 10},        {"08", 8},
      {"+7 ", 7},         {"-7", -7},
      {"4.0", 4},         {"9223372036854775807", INT64_MAX}};
  for (const auto& [text, value] : numbers) EXPECT_EQ(parse_whole_number(text), value) << text;
  for (const char* const text : {"", "1.5", "1,000", "1.000", "1 000", "_1", "1__0", "0x10", "1e-3",
                                 "1e30", "9223372036854775808", "+-1", "nan", "ten", "1e"}) {
    EXPECT_EQ(parse_whole_number(text), std::nullopt) << text;
  }
}

TEST(Text, Numbers) {
  EXPECT_EQ(parse_number("1e-3"), 0.001);
  EXPECT_EQ(parse_number(".5"), 0.5);
  EXPECT_EQ(parse_number("+1_000.25"), 1000.25);
  for (const char* const text : {"", "0,5", ".nan", "nan", "inf", "-.inf", "1e999", "50%"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Text, TheNearestWordIsCloseOrAbsent) {
  const std::vector<std::string> words = {"board", "stones", "rotation", "score", "stone_rule"};
  const std::vector<std::array<std::string, 2>> slips = {
      {"baord", "board"},     {"Stone", "stones"},    {"rotate", "rotation"},
      {"scoring", "score"},   {"rule", "stone_rule"}, {"stone-rules", "stone_rule"},
      {"board_size", "board"}};
  for (const auto& [typed, meant] : slips) EXPECT_EQ(nearest_word(typed, words), meant) << typed;
  EXPECT_EQ(nearest_word("players", words), std::nullopt);
}

}  // namespace
}  // namespace boxilies
