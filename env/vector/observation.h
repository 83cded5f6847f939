#pragma once

#include <cstdint>
#include <span>

#include "env/game/sets/frame.h"
#include "env/game/state.h"

namespace boxilies {

// Where each part of the observation starts. It is one flat array of int8 that holds the whole
// position from the view of the player to move.
struct ObservationLayout {
  explicit ObservationLayout(const Frame& frame)
      : mine(frame.cells() * kSides),
        theirs(mine + frame.cells()),
        empty(theirs + frame.cells()),
        my_arrows(empty + frame.cells()),
        their_arrows(my_arrows + frame.slots * kSides),
        my_hand(their_arrows + frame.slots * kSides),
        their_hand(my_hand + frame.slots),
        seat(their_hand + frame.slots),
        turns(seat + 1),
        hands_score(turns + 1),
        size(frame.shows_rules ? hands_score + 1 : turns) {}
  explicit ObservationLayout(const Game& game) : ObservationLayout(Frame::of(game)) {}

  // No entry is above 15. Packed, byte i holds entry i, and entry packed_size() + i times 16.
  int packed_size() const { return (size + 1) / 2; }

  int arrows = 0;    // [cells][4]: north, east, south, west of the stone there; else 0.
  int mine;          // [cells]: 1 where the mover owns the stone.
  int theirs;        // [cells]: 1 where the opponent does.
  int empty;         // [cells]: 1 where a stone can go. A hole is 0 in all three.
  int my_arrows;     // [slots][4]: the mover's stones, unturned; 0 once played.
  int their_arrows;  // [slots][4]
  int my_hand;       // [slots]: 1 while the stone is in the hand.
  int their_hand;    // [slots]
  int seat;          // 0 if the mover started the game, else 1.
  // Only in a frame that shows the rules.
  int turns;        // How many the rotation rule allows: 4, 2 or 1.
  int hands_score;  // 1 if unplayed stones count.
  int size;
};

// The frame must hold the game. `out` has ObservationLayout::size entries.
void write_observation(const Frame& frame, const Game& game, const State& state,
                       std::span<std::int8_t> out);
// `out` has Frame::action_count() entries: 1 for a legal action, else 0.
void write_action_mask(const Frame& frame, const Game& game, const State& state,
                       std::span<std::uint8_t> out);

// The same in the game's own frame.
inline void write_observation(const Game& game, const State& state, std::span<std::int8_t> out) {
  write_observation(Frame::of(game), game, state, out);
}
inline void write_action_mask(const Game& game, const State& state, std::span<std::uint8_t> out) {
  write_action_mask(Frame::of(game), game, state, out);
}

}  // namespace boxilies
