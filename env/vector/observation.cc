#include "env/vector/observation.h"

#include <algorithm>

namespace boxilies {

void write_observation(const Game& game, const State& state, std::span<std::int8_t> out) {
  const ObservationLayout layout(game);
  const auto write_stone = [&](int offset, int index, Stone stone) {
    for (int side = 0; side < kSides; ++side) {
      out[offset + index * kSides + side] = static_cast<std::int8_t>(stone.arrows(side));
    }
  };
  const auto write_set = [&](int offset, Bits set) {
    for (const int member : Members(set)) out[offset + member] = 1;
  };
  std::ranges::fill(out, 0);
  for (const int cell : Members(state.mine | state.theirs)) {
    write_stone(layout.arrows, cell, state.stones[cell]);
  }
  write_set(layout.mine, state.mine);
  write_set(layout.theirs, state.theirs);
  write_set(layout.empty, state.empty);
  for (const int slot : Members(state.my_hand)) {
    write_stone(layout.my_arrows, slot, game.my_stone(state, slot));
  }
  for (const int slot : Members(state.their_hand)) {
    write_stone(layout.their_arrows, slot, game.their_stone(state, slot));
  }
  write_set(layout.my_hand, state.my_hand);
  write_set(layout.their_hand, state.their_hand);
  out[layout.seat] = static_cast<std::int8_t>(state.seat());
}

void write_action_mask(const Game& game, const State& state, std::span<std::uint8_t> out) {
  std::ranges::fill(out, 0);
  for (const int slot : Members(state.my_hand)) {
    for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
      for (const int cell : Members(state.empty)) out[game.action_of({slot, turns, cell})] = 1;
    }
  }
}

}  // namespace boxilies
