#include "env/vector/observation.h"

#include <algorithm>

namespace boxilies {

void write_observation(const Frame& frame, const Game& game, const State& state,
                       std::span<std::int8_t> out) {
  const ObservationLayout layout(frame);
  const int width = game.columns();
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
    write_stone(layout.arrows, frame.cell_of(width, cell), state.stones[cell]);
  }
  write_set(layout.mine, frame.cells_of(width, state.mine));
  write_set(layout.theirs, frame.cells_of(width, state.theirs));
  write_set(layout.empty, frame.cells_of(width, state.empty));
  for (const int slot : Members(state.my_hand)) {
    write_stone(layout.my_arrows, slot, game.my_stone(state, slot));
  }
  for (const int slot : Members(state.their_hand)) {
    write_stone(layout.their_arrows, slot, game.their_stone(state, slot));
  }
  write_set(layout.my_hand, state.my_hand);
  write_set(layout.their_hand, state.their_hand);
  out[layout.seat] = static_cast<std::int8_t>(state.seat());
  if (!frame.shows_rules) return;
  out[layout.turns] = static_cast<std::int8_t>(count(allowed_turns(game.spec().rotation)));
  out[layout.hands_score] = static_cast<std::int8_t>(game.spec().scoring == Scoring::kBoardAndHand);
}

void write_action_mask(const Frame& frame, const Game& game, const State& state,
                       std::span<std::uint8_t> out) {
  const Bits empty = frame.cells_of(game.columns(), state.empty);
  std::ranges::fill(out, 0);
  for (const int slot : Members(state.my_hand)) {
    for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
      const int first = (slot * kSides + turns) * frame.cells();
      for (const int cell : Members(empty)) out[first + cell] = 1;
    }
  }
}

}  // namespace boxilies
