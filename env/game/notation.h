#pragma once

#include <span>
#include <string>
#include <string_view>

#include "env/game/line.h"

// Moves as text: `3@b2r90` is the stone in slot 3, on column b and row 2, turned 90° clockwise.
namespace boxilies {

std::string cell_name(const Game& game, int cell);
std::string format_move(const Game& game, Move move);
std::string format_moves(const Game& game, std::span<const Move> moves);

// A legal move in `state`. A turn that shows the same arrows as a smaller one means the smaller
// one. Throws InputError with the text and why it can't be played.
Move parse_move(const Game& game, const State& state, std::string_view text);

// Plays moves that are separated by spaces or commas, and may be numbered; `#` starts a comment.
// Throws InputError, which numbers the move at fault.
Line parse_line(const Game& game, const State& start, std::string_view text);
// The same, and it also refuses a game that is over.
Line parse_unfinished_line(const Game& game, const State& start, std::string_view text);

// A position as it lies on a table. Each stone is written as a move, of the first and the second
// player by turns, and nothing is captured. `*` after one says that it has changed owner. Throws
// InputError.
State parse_setup(const Game& game, const State& start, std::string_view text);

// A whole line as the options of a command: --deal 7 --moves "4@b2".
std::string position_options(const Game& game, const Line& line);

// For storing a line beside its state. The text is empty unless the line is whole.
std::string history_of(const Game& game, const Line& line);
// Throws InputError unless `history` is empty or leads to `state`.
Line with_history(const Game& game, const State& state, std::string_view history);

}  // namespace boxilies
