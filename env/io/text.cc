#include "env/io/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <sstream>

namespace boxilies {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Without a leading plus and without the underscores that stand between digits.
std::string bare_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool between_digits =
        i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
    if (text[i] != '_' || !between_digits) bare += text[i];
  }
  return bare;
}

std::optional<std::int64_t> read_digits(const std::string& text) {
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

// Insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string replaced(std::string text,
                     std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  for (const auto& [from, to] : pairs) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.find(from, done)) != std::string::npos;
         done = at + from.size()) {
      result.append(text, done, at - done).append(to);
    }
    text = result.append(text, done);
  }
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::optional<std::int64_t> parse_whole_number(std::string_view text) {
  const std::string bare = bare_number(text);
  if (const auto exact = read_digits(bare)) return exact;
  const std::size_t point = bare.find('.');
  if (point != std::string::npos && bare.substr(point) == ".000") return std::nullopt;
  // From 2^53 on, a double may not be the number that was typed.
  const std::optional<double> value = parse_number(bare);
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::optional<double> parse_number(std::string_view text) {
  const std::string bare = bare_number(text);
  if (bare.starts_with('+') || bare.find_first_not_of("0123456789.eE+-") != std::string::npos) {
    return std::nullopt;
  }
  // Before release 20, libc++ has no from_chars for a double.
  std::istringstream stream(bare);
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

std::optional<std::string> nearest_word(std::string_view word,
                                        std::span<const std::string> candidates) {
  const std::string typed = lower_case(word);
  std::optional<std::string> nearest;
  std::size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    if (typed.size() > 3 * candidate.size()) continue;
    const std::size_t distance = edit_distance(typed, candidate);
    const bool is_part =
        std::min(typed.size(), candidate.size()) >= 3 &&
        (candidate.find(typed) != std::string::npos || typed.find(candidate) != std::string::npos);
    if (distance < least &&
        (is_part || 5 * distance <= 2 * std::max(typed.size(), candidate.size()) + 2)) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./:@=,").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return "'" + replaced(text, {{"'", "'\\''"}}) + "'";
}

}  // namespace boxilies
