#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "env/game/game.h"
#include "env/game/state.h"

namespace boxilies {

// A legal move with all that it means for the rest of the game.
struct Placement {
  Move move;
  std::uint8_t captures = 0;  // One bit for each side on which it captures.
  Stone exposed;              // Its arrows that face empty cells. No others can matter again.
};

Placement placement_of(const Game& game, const State& state, Move move);

// No position has more distinct placements than this.
inline int most_placements(const State& state) {
  return count(state.my_hand) * kSides * count(state.empty);
}

// Writes one move of each group that leads to the same future: the same kind of stone on the same
// cell, with the same captures and exposed arrows. It is the group's lowest action. Returns their
// number; `out` has room for most_placements().
int write_distinct_placements(const Game& game, const State& state, Placement* out);
void append_distinct_placements(const Game& game, const State& state, std::vector<Placement>& out);
// The one that is written for the group of a legal move.
Move distinct_move_like(const Game& game, const State& state, Move move);
// Where `move`, one of the distinct placements, stands among them.
int place_of(std::span<const Placement> distinct, Move move);

// With one empty cell left the game is as good as over: the result of its best filling.
int margin_after_last_move(const Game& game, const State& state);

// A hash of all that can still matter: the hands, the score, the empty cells, and the owners and
// arrows of the sides that face them. Positions with one key have the same future.
std::uint64_t position_key(const Game& game, const State& state);

}  // namespace boxilies
