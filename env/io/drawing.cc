#include "env/io/drawing.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "env/game/rules.h"

namespace boxilies {
namespace {

// The inside of one cell: three lines of seven columns.
using Tile = std::array<std::string, 3>;

constexpr int kTilesPerLine = kMaxBoardSide;

std::string painted(const std::string& text, int seat, const DrawingStyle& style) {
  // Blue and yellow stay apart under the common kinds of colour blindness.
  return style.colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", seat == 0 ? 94 : 33, text) : text;
}

Tile stone_tile(Stone stone, int seat, bool marked, const DrawingStyle& style) {
  const auto side = [&](int which, std::string_view before, std::string_view after) {
    const int arrows = stone.arrows(which);
    if (arrows == 0) return std::string();
    // Beside the mark there is room for two letters only.
    const bool fits = arrows < 10 || which == kNorth || which == kSouth;
    return fits ? fmt::format("{}{}{}", before, arrows, after) : std::to_string(arrows);
  };
  const std::string mark = {marked ? '[' : ' ', mark_of(seat), marked ? ']' : ' '};
  Tile tile = {fmt::format("  {:<5}", side(kNorth, "^", "")),
               fmt::format("{:<2}{}{:>2}", side(kWest, "<", ""), mark, side(kEast, "", ">")),
               fmt::format("  {:<5}", side(kSouth, "v", ""))};
  for (std::string& line : tile) line = painted(line, seat, style);
  return tile;
}

Tile cell_tile(const Game& game, const State& state, int cell, const DrawingStyle& style) {
  const bool marked = contains(style.marked, cell);
  if (!contains(game.open_cells(), cell)) return {"#######", "#######", "#######"};
  if (contains(state.empty, cell)) return {"       ", marked ? "  [.]  " : "   .   ", "       "};
  return stone_tile(state.stones[cell], state.owner_of(cell), marked, style);
}

std::string heading_line(const std::vector<std::string>& headings) {
  std::string line = "  ";
  for (const std::string& heading : headings) line += fmt::format(" {:^7}", heading);
  return line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
}

std::string border_line(std::size_t tiles) {
  std::string line = "  +";
  for (std::size_t i = 0; i < tiles; ++i) line += "-------+";
  return line + "\n";
}

// With the border below them.
std::string tile_lines(const std::vector<Tile>& tiles, char label) {
  std::string text;
  for (int line = 0; line < 3; ++line) {
    text += {line == 1 ? label : ' ', ' ', '|'};
    for (const Tile& tile : tiles) text += tile[line] + "|";
    text += "\n";
  }
  return text + border_line(tiles.size());
}

std::string status_line(const Game& game, const State& state) {
  const int lead = margin(game, state);
  const char mover = mark_of(state.seat());
  const char other = mark_of(1 - state.seat());
  if (state.is_over() && lead == 0) return "The game is a draw.\n";
  if (state.is_over()) {
    return fmt::format("{} wins by {}.\n", lead > 0 ? mover : other, std::abs(lead));
  }
  if (lead == 0) return fmt::format("{} to move. The score is even.\n", mover);
  return fmt::format("{} to move. {} leads by {}.\n", mover, lead > 0 ? mover : other,
                     std::abs(lead));
}

std::string draw_board(const Game& game, const State& state, const DrawingStyle& style) {
  std::vector<std::string> letters(game.columns());
  for (int column = 0; column < game.columns(); ++column) {
    letters[column] = static_cast<char>('a' + column);
  }
  std::string text = heading_line(letters) + border_line(letters.size());
  for (int row = 0; row < game.rows(); ++row) {
    std::vector<Tile> tiles(game.columns());
    for (int column = 0; column < game.columns(); ++column) {
      tiles[column] = cell_tile(game, state, row * game.columns() + column, style);
    }
    text += tile_lines(tiles, static_cast<char>('1' + row));
  }
  return text;
}

}  // namespace

std::string draw_hand(const Game& game, const State& state, int seat, const DrawingStyle& style) {
  Bits rest = state.hand_of(seat);
  const std::string owner = fmt::format("{} ({})", mark_of(seat), seat == 0 ? "first" : "second");
  std::string text = painted(owner, seat, style) + (rest == 0 ? " holds nothing.\n" : " holds:\n");
  std::string names;
  while (rest != 0) {
    std::vector<std::string> slots;
    std::vector<Tile> tiles;
    for (const int slot : Members(rest)) {
      if (tiles.size() == kTilesPerLine) break;
      rest ^= bit(slot);
      slots.push_back(std::to_string(slot + 1));
      tiles.push_back(stone_tile(game.stone(seat, slot, state.deal), seat, false, style));
      const std::string name = game.deals_stones() ? "" : game.spec().hands[seat][slot].name;
      if (!name.empty()) names += fmt::format("  {}: {}\n", slot + 1, printable(name));
    }
    text += heading_line(slots) + border_line(tiles.size()) + tile_lines(tiles, ' ');
  }
  return text + names;
}

std::string draw_turns(const Game& game, const State& state, int slot, const DrawingStyle& style) {
  const Stone stone = game.my_stone(state, slot);
  std::vector<std::string> suffixes;
  std::vector<Tile> tiles;
  for (const int turns : Members(game.turns_of(stone))) {
    suffixes.push_back(turns == 0 ? "as is" : fmt::format("r{}", 90 * turns));
    tiles.push_back(stone_tile(stone.turned(turns), state.seat(), false, style));
  }
  return heading_line(suffixes) + border_line(tiles.size()) + tile_lines(tiles, ' ');
}

std::string draw_position(const Game& game, const State& state, const DrawingStyle& style) {
  // The mover's hand comes last, next to a prompt.
  return draw_board(game, state, style) + draw_hand(game, state, 1 - state.seat(), style) +
         draw_hand(game, state, state.seat(), style) + status_line(game, state);
}

}  // namespace boxilies
