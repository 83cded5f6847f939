#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "env/game/rules.h"

namespace boxilies {

// The game so far: a position with the moves that led to it.
struct Line {
  std::vector<Move> moves;
  State state;

  // False if it began with a position that came without its moves.
  bool is_whole() const { return std::ssize(moves) == state.ply; }
};

// Makes a legal move. Returns the captured cells.
inline Bits extend(const Game& game, Line& line, Move move) {
  line.moves.push_back(move);
  return play(game, line.state, move);
}

inline Line extended(const Game& game, Line line, Move move) {
  extend(game, line, move);
  return line;
}

// The first `plies` moves of a whole line.
inline Line start_of_line(const Game& game, const Line& line, int plies) {
  Line start = {.state = game.start(line.state.deal)};
  for (int ply = 0; ply < plies; ++ply) extend(game, start, line.moves[ply]);
  return start;
}

// A new deal, then `plies` random moves.
inline Line random_line(const Game& game, int plies, Random& random) {
  Line line = {.state = game.start(random)};
  while (line.state.ply < plies) extend(game, line, random_move(game, line.state, random));
  return line;
}

inline std::vector<State> states_of(std::span<const Line> lines) {
  std::vector<State> states(lines.size());
  std::ranges::transform(lines, states.begin(), &Line::state);
  return states;
}

}  // namespace boxilies
