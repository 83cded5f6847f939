#include "env/game/notation.h"

#include <algorithm>
#include <charconv>

#include "env/base/error.h"

namespace boxilies {
namespace {

constexpr int kDegreesPerTurn = 90;

// Takes the parts of a move from the front of its text.
class MoveText {
 public:
  explicit MoveText(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  // In lower case; 0 at the end.
  char character() {
    if (done()) return 0;
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first >= 'A' && first <= 'Z' ? static_cast<char>(first - 'A' + 'a') : first;
  }
  // -1 if there is none.
  int number() {
    int value = -1;
    rest_.remove_prefix(std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr -
                        rest_.data());
    return value;
  }

 private:
  std::string_view rest_;
};

// The bytes of the space, punctuation or comment that `text` starts with, if it does. A move list
// that was pasted or read from a file may bring no-break spaces and a BOM along.
std::size_t gap_length(std::string_view text) {
  if (text.starts_with('#')) return std::min(text.find_first_of("\r\n"), text.size());
  if (text.substr(0, 1).find_first_of(" \t\r\n,;.[]\"'") == 0) return 1;
  for (const std::string_view space : {"\xc2\xa0", "\xef\xbb\xbf", "\u2026"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

// Of a move's number, such as `1.` or `2)`, if `text` starts with one.
std::size_t numbering_length(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  return digits > 0 && text.substr(digits, 1).find_first_of(".):") == 0 ? digits + 1 : 0;
}

}  // namespace

void skip_gaps(std::string_view& text) {
  while (const std::size_t gap = gap_length(text) + numbering_length(text)) text.remove_prefix(gap);
}

std::string_view take_word(std::string_view& text) {
  skip_gaps(text);
  std::size_t length = 0;
  while (length < text.size() && gap_length(text.substr(length)) == 0) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::string cell_name(const Game& game, int cell) {
  return static_cast<char>('a' + cell % game.columns()) + std::to_string(cell / game.columns() + 1);
}

std::string format_move(const Game& game, Move move) {
  std::string text = std::to_string(move.slot + 1) + "@" + cell_name(game, move.cell);
  if (move.turns != 0) text.append("r").append(std::to_string(move.turns * kDegreesPerTurn));
  return text;
}

std::string format_moves(const Game& game, std::span<const Move> moves) {
  std::string text;
  for (const Move move : moves) {
    text.append(text.empty() ? "" : " ").append(format_move(game, move));
  }
  return text;
}

Move parse_move(const Game& game, const State& state, std::string_view text) {
  const auto refuse = [&](const std::string& why) {
    return InputError(in_quotes(text) + ": " + why);
  };
  MoveText parts(text);
  const int number = parts.number();
  const char at = parts.character();
  const char letter = parts.character();
  const int row = parts.number();
  int degrees = 0;
  if (!parts.done()) degrees = parts.character() == 'r' ? parts.number() : -1;
  if (number < 0 || at != '@' || letter < 'a' || letter > 'z' || row < 0 || degrees < 0 ||
      !parts.done()) {
    throw refuse("not a move; write it like 3@b2 or 3@b2r90");
  }

  if (state.is_over()) throw refuse("the game is over");
  const int hand_size = game.hand_size(state.seat());
  if (number < 1 || number > hand_size) {
    throw refuse("the stones are numbered 1 to " + std::to_string(hand_size));
  }
  if (!contains(state.my_hand, number - 1)) {
    throw refuse("stone " + std::to_string(number) + " has been played");
  }
  if (letter - 'a' >= game.columns() || row < 1 || row > game.rows()) {
    throw refuse("the board goes from a1 to " + cell_name(game, game.cells() - 1));
  }
  const int cell = (row - 1) * game.columns() + (letter - 'a');
  if (!contains(state.empty, cell)) {
    throw refuse(cell_name(game, cell) +
                 (contains(game.open_cells(), cell) ? " is taken" : " is a hole"));
  }
  if (degrees % kDegreesPerTurn != 0 || degrees >= kSides * kDegreesPerTurn) {
    throw refuse("a turn is r90, r180 or r270");
  }
  const Stone stone = game.my_stone(state, number - 1);
  for (const int turns : Members(game.turns_of(stone))) {
    if (stone.turned(turns) == stone.turned(degrees / kDegreesPerTurn)) {
      return {number - 1, turns, cell};
    }
  }
  throw refuse(game.spec().rotation == Rotation::kHalf ? "this game allows only half turns (r180)"
                                                       : "this game allows no turning");
}

Line parse_line(const Game& game, const State& start, std::string_view text) {
  Line line{.state = start};
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    try {
      extend(game, line, parse_move(game, line.state, word));
    } catch (const InputError& error) {
      throw InputError("move " + std::to_string(line.moves.size() + 1) + ", " + error.what());
    }
  }
  return line;
}

}  // namespace boxilies
