#pragma once

#include <string>

#include "env/game/game.h"
#include "env/game/state.h"

// Positions as text. Each line ends in a newline and is at most 80 columns wide, names apart.
//
//   +-------+
//   |  ^2   |   The first player's stone, with two arrows north and one east.
//   |   X 1>|
//   |       |
//   +-------+
namespace boxilies {

struct DrawingStyle {
  bool colour = false;  // Adds ANSI colours; the text is the same without them.
  Bits marked = 0;      // Cells to put in brackets, such as those that the last move changed.
};

// X for the first player's stones, O for the second's.
constexpr char mark_of(int seat) { return seat == 0 ? 'X' : 'O'; }

// The unplayed stones of `seat`, unturned, each under its slot's number.
std::string draw_hand(const Game& game, const State& state, int seat,
                      const DrawingStyle& style = {});

// The mover's stone in `slot`, in each turn that the game allows and that looks different.
std::string draw_turns(const Game& game, const State& state, int slot,
                       const DrawingStyle& style = {});

// The board, both hands, the score and whose turn it is.
std::string draw_position(const Game& game, const State& state, const DrawingStyle& style = {});

}  // namespace boxilies
