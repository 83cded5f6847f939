#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Text as people type it and editors save it. Nothing here depends on the locale.
namespace boxilies {

// Without the spaces, tabs and line ends at either end.
std::string_view trimmed(std::string_view text);
// Changes ASCII letters only.
std::string lower_case(std::string_view text);
// With each pair's first text, in turn, replaced by its second.
std::string replaced(std::string text,
                     std::initializer_list<std::pair<std::string_view, std::string_view>> pairs);

// Views into `text`, without the line ends.
std::vector<std::string_view> split_lines(std::string_view text);

// Also reads 1e6, 1_000 and 010, which is ten. 1.000 is a thousand to some, so it is not read.
std::optional<std::int64_t> parse_whole_number(std::string_view text);
// Finite numbers only.
std::optional<double> parse_number(std::string_view text);

// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> nearest_word(std::string_view word,
                                        std::span<const std::string> candidates);

// `text` as one word of a shell command.
std::string shell_word(const std::string& text);

}  // namespace boxilies
