#include <fmt/format.h>

#include <algorithm>

#include "env/base/error.h"
#include "env/io/game_file.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

constexpr auto kNowhere = std::string_view::npos;

[[noreturn]] void refuse_on_line(const Node& board, int line, const std::string& cause) {
  throw InputError(cause, {board.source, line});
}

// The source from the board's key on.
std::vector<std::string_view> typed_lines(const Node& board) {
  if (!board.source_text || board.line < 1) return {};
  std::vector<std::string_view> lines = split_lines(*board.source_text);
  lines.erase(lines.begin(),
              lines.begin() + std::min<std::ptrdiff_t>(board.line - 1, std::ssize(lines)));
  return lines;
}

// In lower case and without spaces. Word processors turn ... into one character, and x into ×.
std::string squeezed(std::string_view text) {
  return replaced(lower_case(text), {{" ", ""}, {"\t", ""}, {"…", "..."}, {"×", "x"}});
}

void check_no_drawn_hash(const Node& board, int line, std::string_view text) {
  const std::size_t hash = text.find('#');
  if (hash != kNowhere && squeezed(text.substr(hash)).find_first_not_of("#.x,]") == kNowhere) {
    refuse_on_line(board, line, "`#` starts a comment; draw a hole as `x` and a cell as `.`");
  }
}

// YAML drops rows and ends of rows that are drawn with #, so they are sought in the source.
void check_no_vanished_rows(const Node& board) {
  int line = board.line;
  for (const std::string_view text : typed_lines(board)) {
    if (line > board.line && trimmed(text).find_first_not_of("#-.xX[]|\"'") == 0) break;
    const bool is_margin_comment =
        text.starts_with("# ") || (text.starts_with('#') && text.find('.') == kNowhere);
    if (!is_margin_comment) check_no_drawn_hash(board, line, text);
    ++line;
  }
}

bool read_size(const Node& board, GameSpec& spec) {
  const std::string size = squeezed(trimmed(board.scalar));
  if (size.find_first_of("0123456789") != 0) return false;
  const std::size_t times = size.find('x');
  const auto columns = parse_whole_number(size.substr(0, times));
  const auto rows = parse_whole_number(times == kNowhere ? "" : size.substr(times + 1));
  if (!columns || !rows) {
    board.refuse(in_quotes(board.scalar) + " is not a size; write columns x rows, such as 4x4");
  }
  if (std::min(*columns, *rows) < 1 || std::max(*columns, *rows) > kMaxBoardSide) {
    board.refuse(fmt::format("the board is {}x{}, but columns and rows must be from 1 to {}",
                             *columns, *rows, kMaxBoardSide));
  }
  spec.columns = static_cast<int>(*columns);
  spec.rows = static_cast<int>(*rows);
  return true;
}

// Without `|`, YAML joins rows with a space between them. The source then has no such row.
void check_not_joined(const Node& board, int line, std::string_view row) {
  if (!board.source_text || row.find(' ') == kNowhere) return;
  if (squeezed(row).find_first_not_of(".x") == kNowhere &&
      board.source_text->find(row) == kNowhere) {
    refuse_on_line(board, line,
                   in_quotes(row) +
                       " runs over several lines, which YAML joins into one row; "
                       "write `board: |` above the rows");
  }
}

// YAML leaves the comments in a block of rows, so they are taken off here.
void add_row(const Node& board, int line, std::string_view text, GameSpec& spec) {
  check_no_drawn_hash(board, line, text);
  check_not_joined(board, line, trimmed(text));
  const std::string row = squeezed(text.substr(0, text.find('#')));
  if (row.empty()) return;
  const auto refuse = [&](const std::string& cause) {
    refuse_on_line(board, line, fmt::format("row {} of the board {}", spec.rows + 1, cause));
  };
  if (row.find_first_not_of(".x") != kNowhere) {
    refuse("is " + in_quotes(trimmed(text)) + "; draw a cell as `.` and a hole as `x`");
  }
  const int columns = static_cast<int>(row.size());
  if (columns > kMaxBoardSide || spec.rows == kMaxBoardSide) {
    refuse(fmt::format("goes past the limit of {0} columns and {0} rows", kMaxBoardSide));
  }
  if (spec.rows > 0 && columns != spec.columns) {
    refuse(fmt::format("has a length of {}, but row 1 has {}; fill a ragged board with `x`",
                       columns, spec.columns));
  }
  for (int column = 0; column < columns; ++column) {
    if (row[column] == 'x') spec.holes |= bit(spec.rows * columns + column);
  }
  spec.columns = columns;
  ++spec.rows;
}

void add_text_rows(const Node& board, GameSpec& spec) {
  const std::vector<std::string_view> rows = split_lines(board.scalar);
  if (rows.size() == 1) {
    // Spaces part either all cells or none: `.. ..` may be meant as two rows.
    const std::string_view row = trimmed(rows[0].substr(0, rows[0].find('#')));
    if (row.find(' ') != kNowhere && row.size() + 1 < 2 * squeezed(row).size() &&
        squeezed(row).find_first_not_of(".x") == kNowhere) {
      board.refuse(in_quotes(row) + " may be one row or several; write `board: |` above the rows");
    }
  }
  const std::vector<std::string_view> typed = typed_lines(board);
  const bool is_block = !typed.empty() && typed[0].find('|') != kNowhere;
  int line = board.line;
  for (const std::string_view row : rows) add_row(board, is_block ? ++line : line, row, spec);
}

}  // namespace

void read_board(const Node& board, GameSpec& spec) {
  spec.holes = 0;
  if (read_size(board, spec)) return;
  check_no_vanished_rows(board);
  spec.rows = 0;
  if (board.kind == Node::Kind::kList) {
    for (const Node& row : board.items) {
      const int rows_before = spec.rows;
      if (row.kind == Node::Kind::kText) add_row(board, row.line, trimmed(row.scalar), spec);
      if (spec.rows == rows_before) row.refuse("a row of the board must be text such as \".x.\"");
    }
  } else {
    add_text_rows(board, spec);
  }
  if (spec.rows == 0) {
    board.refuse("the board needs a size such as 4x4, a list of rows, or `|` and indented rows");
  }
}

std::vector<std::string> board_rows(const GameSpec& spec) {
  std::vector<std::string> rows(spec.rows, std::string(spec.columns, '.'));
  for (const int hole : Members(spec.holes)) rows[hole / spec.columns][hole % spec.columns] = 'x';
  return rows;
}

}  // namespace boxilies
