#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "env/base/random.h"
#include "env/game/game.h"
#include "env/game/state.h"

// The rules, written plainly. Every faster path is tested against these.
namespace boxilies {

constexpr int sign(int margin) { return static_cast<int>(margin > 0) - (margin < 0 ? 1 : 0); }

// The opponent's stones that `stone`, already turned, captures from `cell`.
inline Bits captured_by(const Game& game, const State& state, Stone stone, int cell) {
  Bits captured = 0;
#pragma GCC unroll 4
  for (int side = 0; side < kSides; ++side) {
    const bool stronger = stone.arrows(side) > game.facing(state, cell, side);
    captured |= game.neighbour_set(cell, side) & -static_cast<Bits>(stronger);
  }
  return captured & state.theirs;
}

inline Bits captured_by(const Game& game, const State& state, Move move) {
  return captured_by(game, state, game.my_stone(state, move.slot).turned(move.turns), move.cell);
}

// Makes a legal move and hands the turn over. Returns the captured cells.
inline Bits play(const Game& game, State& state, Move move) {
  const Stone stone = game.my_stone(state, move.slot).turned(move.turns);
  const Bits captured = captured_by(game, state, stone, move.cell);
  state.stones[move.cell] = stone;
  state.empty ^= bit(move.cell);
  state.mine = std::exchange(state.theirs, state.mine | captured | bit(move.cell)) ^ captured;
  state.my_hand = std::exchange(state.their_hand, state.my_hand ^ bit(move.slot));
  ++state.ply;
  return captured;
}

inline State after(const Game& game, State state, Move move) {
  play(game, state, move);
  return state;
}

// The mover's stones minus the opponent's as they stand; the result, once the game is over.
inline int margin(const Game& game, const State& state) {
  const int on_board = count(state.mine) - count(state.theirs);
  if (game.spec().scoring == Scoring::kBoard) return on_board;
  return on_board + count(state.my_hand) - count(state.their_hand);
}

inline int margin_for(const Game& game, const State& state, int seat) {
  return state.seat() == seat ? margin(game, state) : -margin(game, state);
}

// The final margin if nothing more were captured. Every capture from here on moves it by two.
inline int margin_without_captures(const Game& game, const State& state) {
  const bool placing_scores = game.spec().scoring == Scoring::kBoard;
  return margin(game, state) + (placing_scores ? count(state.empty) % 2 : 0);
}

// No final margin is further from zero than this.
inline int largest_margin(Scoring scoring, int length, int first_hand, int second_hand) {
  const int unplayed_lead = first_hand - second_hand - length % 2;
  return length + (scoring == Scoring::kBoard ? 0 : std::max(unplayed_lead, -unplayed_lead));
}
inline int largest_margin(const Game& game) {
  return largest_margin(game.spec().scoring, game.length(), game.hand_size(0), game.hand_size(1));
}

// Safe for any move. A turn that repeats a smaller one is not legal.
inline bool is_legal(const Game& game, const State& state, Move move) {
  return move.slot < game.slots() && move.turns < kSides && move.cell < game.cells() &&
         contains(state.my_hand, move.slot) && contains(state.empty, move.cell) &&
         contains(game.turns_of(game.my_stone(state, move.slot)), move.turns);
}

// In the order of their action numbers.
std::vector<Move> legal_moves(const Game& game, const State& state);

// Each legal move is equally likely. The game must not be over.
template <typename TurnsOfSlot>
Move random_move(Bits empty, Bits hand, const TurnsOfSlot& turns_of, Random& random) {
  const int cell = nth_member(empty, random.below(count(empty)));
  // Drawing again after a masked turn leaves all the others equally likely.
  while (true) {
    const int pick = random.below(count(hand) * kSides);
    const int slot = nth_member(hand, pick / kSides);
    if (contains(turns_of(slot), pick % kSides)) return {slot, pick % kSides, cell};
  }
}
Move random_move(const Game& game, const State& state, Random& random);

// Whether `state` is sound for this game: the check for states that come from outside.
bool is_consistent(const Game& game, const State& state);

}  // namespace boxilies
