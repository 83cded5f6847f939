#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "env/game/line.h"

// A position as one line that names it completely within its game:
//
//   deal=41 setup=(4@b2 1@a1*) 3@c1 2@a2r90
//
// The deal is there if the game deals its stones. The set-up is there if the moves didn't start on
// an empty board: it has the stones as they lie, of the first and the second player by turns, and
// `*` after each that has changed owner.
namespace boxilies {

// Where a deal may come from besides the text.
struct DealOptions {
  std::optional<std::uint32_t> asked;    // By the user. The text may not name another.
  std::optional<std::uint32_t> current;  // Of a game in progress. The text may replace it.
  std::uint32_t fresh = 0;               // For an empty board, which any deal can start from.
};

// Throws InputError, also for moves of a dealt game that come with no deal.
Line parse_position(const Game& game, std::string_view text, const DealOptions& deal = {});
// The same, and it also refuses a game that is over.
Line parse_unfinished_position(const Game& game, std::string_view text,
                               const DealOptions& deal = {});

std::string format_position(const Game& game, const Line& line);
// The move of each ply, as the position's text names them: those of any set-up, then the line's.
std::vector<Move> placing_moves(const Game& game, const Line& line);
// The stones of a set-up, without its brackets.
std::string format_setup(const Game& game, const State& state);

// For storing a line beside its state, which has the deal. The text is empty without moves.
std::string history_of(const Game& game, const Line& line);
// Throws InputError unless `history` is empty or leads to `state`.
Line with_history(const Game& game, const State& state, std::string_view history);

}  // namespace boxilies
