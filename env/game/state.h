#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "env/base/bits.h"
#include "env/game/game_spec.h"
#include "env/game/stone.h"

namespace boxilies {

// The stone in `slot` of the mover's list, turned clockwise by `turns` quarter turns, onto `cell`.
struct Move {
  std::uint8_t slot = 0;
  std::uint8_t turns = 0;
  std::uint8_t cell = 0;

  constexpr Move() = default;
  constexpr Move(int slot_index, int quarter_turns, int cell_index)
      : slot(static_cast<std::uint8_t>(slot_index)),
        turns(static_cast<std::uint8_t>(quarter_turns)),
        cell(static_cast<std::uint8_t>(cell_index)) {}

  bool operator==(const Move&) const = default;
};

// A position, from the view of the player to move. That stays so when the game is over: "mine" is
// then the player who did not place the last stone.
//
// The stones come last, so a small board uses only the first bytes: see Game::state_bytes().
struct State {
  Bits empty = 0;
  Bits mine = 0;
  Bits theirs = 0;
  Bits my_hand = 0;  // Slots not yet played.
  Bits their_hand = 0;
  std::uint32_t deal = 0;  // Picks the stones of a game that deals them; otherwise 0.
  std::int32_t ply = 0;
  std::array<Stone, kMaxCells>
      stones{};  // As they lie on the board; no arrows where there is none.

  // 0 for the player who started, else 1.
  int seat() const { return ply & 1; }
  Bits hand_of(int player) const { return player == seat() ? my_hand : their_hand; }
  // Of a filled cell: a seat.
  int owner_of(int cell) const { return contains(mine, cell) ? seat() : 1 - seat(); }
  bool is_over() const { return empty == 0; }

  bool operator==(const State&) const = default;
};

static_assert(std::is_trivially_copyable_v<State>);
static_assert(std::has_unique_object_representations_v<State>);

}  // namespace boxilies
