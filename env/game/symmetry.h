#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "env/game/game.h"

namespace boxilies {

// A way to flip and turn the whole game that leaves it the same game.
struct Symmetry {
  bool mirrors = false;  // East and west are exchanged first,
  int turns = 0;         // then everything is turned clockwise.
  std::array<std::uint8_t, kMaxCells> cell{};

  int side(int from) const { return ((mirrors ? kSides - from : from) + turns) % kSides; }
  Stone stone(Stone from) const { return (mirrors ? from.mirrored() : from).turned(turns); }
};

// Those that keep the board, whatever they do to the stones. The identity is first.
std::vector<Symmetry> board_symmetries(const Game& game);
// Those that keep the board and each player's stones, up to the turns that the rules allow; for a
// game that deals its stones, those that keep the board. The identity is first.
std::vector<Symmetry> symmetries_of(const Game& game);

// The image of a legal move by `seat`, in a game with fixed stones.
Move transformed(const Game& game, const Symmetry& symmetry, int seat, Move move);

}  // namespace boxilies
