#include "evaluate/design/census_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "env/base/error.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/io/unicode.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

constexpr std::size_t kLargestCensusFile = std::size_t{1} << 28;
constexpr std::string_view kCensusHeader =
    "stone_1,stone_2,stone_3,stone_4,stone_5,margin,best_opening,rotation,score,board";
constexpr std::size_t kMarginColumn = kSetSize;

using Fields = std::vector<std::string>;

// With spaces, or a spreadsheet would take it for a number or a date.
std::string arrows_field(Stone stone) { return fmt::format("{}", fmt::join(stone.sides(), " ")); }

std::string rules_fields(const GameSpec& spec) {
  return fmt::format("{},{},{}", word_of(spec.rotation), word_of(spec.scoring),
                     fmt::join(board_rows(spec), "/"));
}

// No field of a census has a quote or a separator in it.
Fields fields_of(std::string_view line) {
  Fields fields(1);
  for (const char letter : line) {
    if (letter == ',' || letter == ';' || letter == '\t') {
      fields.emplace_back();
    } else if (letter != '"') {
      fields.back() += letter;
    }
  }
  for (std::string& field : fields) field = lower_case(trimmed(field));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

std::pair<int, CensusRow> parse_census_row(const OfficialSets& sets, const Fields& fields,
                                           const Fields& rules, int largest) {
  if (fields.size() != kMarginColumn + 2 + rules.size()) {
    throw InputError("this is not a row of a census");
  }
  if (!std::equal(rules.begin(), rules.end(), fields.begin() + kMarginColumn + 2)) {
    throw InputError("this row is for another board or other rules");
  }
  int set = 0;
  for (int slot = 0; slot < kSetSize; ++slot) {
    const std::vector<Stone>& layouts = sets.layouts(slot);
    const auto found = std::ranges::find(layouts, fields[slot], arrows_field);
    if (found == layouts.end()) {
      throw InputError(in_quotes(fields[slot]) + " is not a listed stone");
    }
    set = static_cast<int>(set * std::ssize(layouts) + (found - layouts.begin()));
  }
  const std::optional<std::int64_t> margin = parse_whole_number(fields[kMarginColumn]);
  if (!margin || *margin < -largest || *margin > largest || (*margin - largest) % 2 != 0) {
    throw InputError(in_quotes(fields[kMarginColumn]) + " is not a margin of this game");
  }
  return {set, {static_cast<int>(*margin), fields[kMarginColumn + 1]}};
}

}  // namespace

OfficialSets::OfficialSets(const Game& game)
    : rules_(game.spec()), copies_((placements_of(0, game.length()) - 1) / kSetSize + 1) {
  rules_.random_stones = false;
  for (int slot = 0; slot < kSetSize; ++slot) {
    layouts_[slot] = official_stones(slot + 1, rules_.rotation);
  }
}

int OfficialSets::size() const {
  std::size_t product = 1;
  for (const std::vector<Stone>& layouts : layouts_) product *= layouts.size();
  return static_cast<int>(product);
}

Hand OfficialSets::hand(int set) const {
  Hand stones(kSetSize);
  for (int slot = kSetSize - 1; slot >= 0; --slot) {
    const int choices = static_cast<int>(layouts_[slot].size());
    stones[slot].stone = layouts_[slot][set % choices];
    set /= choices;
  }
  return stones;
}

Game OfficialSets::game_with(int set) const {
  const Hand stones = hand(set);
  GameSpec spec = rules_;
  spec.hands[0].clear();
  for (int copy = 0; copy < copies_; ++copy) {
    spec.hands[0].insert(spec.hands[0].end(), stones.begin(), stones.end());
  }
  spec.hands[1] = spec.hands[0];
  return Game(std::move(spec));
}

std::string census_line(const OfficialSets& sets, int set, const CensusRow& row) {
  std::string line;
  for (const NamedStone& entry : sets.hand(set)) line += arrows_field(entry.stone) + ",";
  return line + std::to_string(row.margin) + "," + row.opening + "," + rules_fields(sets.rules()) +
         "\n";
}

std::string census_text(const OfficialSets& sets, const CensusRows& rows) {
  std::string text = std::string(kCensusHeader) + "\n";
  for (const auto& [set, row] : rows) text += census_line(sets, set, row);
  return text;
}

bool is_unedited_census(const OfficialSets& sets, const CensusRows& rows,
                        const std::filesystem::path& path) {
  const std::string text = read_file(path, kLargestCensusFile);
  const std::string wanted = census_text(sets, rows);
  std::vector<std::string_view> known = split_lines(wanted);
  std::ranges::sort(known);
  std::vector<std::string_view> lines = split_lines(text);
  // A kill may have cut the last row short, but each starts with a stone.
  const std::size_t stone = arrows_field(Stone()).size();
  if (!text.ends_with('\n') && lines.back().substr(0, stone).find_first_not_of("01 ") > stone) {
    lines.pop_back();
  }
  return std::ranges::all_of(lines,
                             [&](auto line) { return std::ranges::binary_search(known, line); });
}

CensusRows read_census(const OfficialSets& sets, const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable) && !unreadable) return {};
  const std::string text = decode_text(read_file(path, kLargestCensusFile), path.string());
  const std::vector<std::string_view> lines = split_lines(text);
  const Fields rules = fields_of(rules_fields(sets.rules()));
  const int largest = largest_margin(sets.game_with(0));
  CensusRows rows;
  bool has_header = false;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const Fields fields = fields_of(lines[number - 1]);
    if (fields.empty() || fields == Fields{"sep="}) continue;
    try {
      if (has_header) {
        rows.insert(parse_census_row(sets, fields, rules, largest));
      } else if (fields != fields_of(kCensusHeader)) {
        throw InputError("these are not the columns of a census");
      }
      has_header = true;
    } catch (const InputError& error) {
      if (has_header && number == lines.size() && !text.ends_with('\n')) break;
      throw InputError(error.cause + "; the file is left as it is, so give another with --out",
                       {path, static_cast<int>(number)});
    }
  }
  return rows;
}

}  // namespace boxilies
