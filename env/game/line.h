#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "env/game/rules.h"

namespace boxilies {

// The game so far: a position with the moves that led to it, from an empty board or from a set-up.
struct Line {
  std::vector<Move> moves;
  State state;
  // The mover's cells before the first move. The rest of a set-up follows from the moves.
  Bits mine_at_start = 0;
  // Among lines of several games. Null stands for the game of whoever is given the line.
  std::shared_ptr<const Game> game;

  const Game& game_or(const Game& usual) const { return game ? *game : usual; }
  const Game& game_or(Game&&) const = delete;

  // Above 0 after a set-up.
  int first_ply() const { return state.ply - static_cast<int>(moves.size()); }
};

// Makes a legal move. Returns the captured cells.
inline Bits extend(const Game& game, Line& line, Move move) {
  if (line.moves.empty()) line.mine_at_start = line.state.mine;
  line.moves.push_back(move);
  return play(game, line.state, move);
}

inline Line extended(const Game& game, Line line, Move move) {
  extend(game, line, move);
  return line;
}

// The position before the line's first move.
inline State origin_of(const Line& line) {
  if (line.moves.empty()) return line.state;
  State state = line.state;
  for (std::size_t left = line.moves.size(); left > 0; --left) {
    const Move move = line.moves[left - 1];
    state.stones[move.cell] = Stone();
    state.empty |= bit(move.cell);
    state.their_hand = std::exchange(state.my_hand, state.their_hand | bit(move.slot));
    --state.ply;
  }
  const Bits filled = (state.mine | state.theirs) & ~state.empty;
  state.mine = filled & line.mine_at_start;
  state.theirs = filled ^ state.mine;
  return state;
}

// The line with only so many of its moves.
inline Line start_of_line(const Game& game, const Line& line, int moves) {
  Line start = {.state = origin_of(line), .game = line.game};
  for (int i = 0; i < moves; ++i) extend(game, start, line.moves[i]);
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
