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

// These take from the front of such a text. The word is empty when none is left.
void skip_gaps(std::string_view& text);
std::string_view take_word(std::string_view& text);

}  // namespace boxilies
