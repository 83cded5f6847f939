#include "env/game/rules.h"

namespace boxilies {

std::vector<Move> legal_moves(const Game& game, const State& state) {
  std::vector<Move> moves;
  for (const int slot : Members(state.my_hand)) {
    for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
      for (const int cell : Members(state.empty)) moves.emplace_back(slot, turns, cell);
    }
  }
  return moves;
}

Move random_move(const Game& game, const State& state, Random& random) {
  const auto turns_of = [&](int slot) { return game.turns_of(game.my_stone(state, slot)); };
  return random_move(state.empty, state.my_hand, turns_of, random);
}

bool is_consistent(const Game& game, const State& state) {
  const Bits filled = state.mine | state.theirs;
  if ((state.mine & state.theirs) != 0 || (filled & state.empty) != 0 ||
      (filled | state.empty) != game.open_cells() || state.ply != count(filled) ||
      (!game.deals_stones() && state.deal != 0)) {
    return false;
  }
  // The stones on the board must be exactly those that have left the hands.
  const Rotation rotation = game.spec().rotation;
  Bits unexplained = filled;
  for (int seat = 0; seat < 2; ++seat) {
    const Bits dealt = lowest_bits(game.hand_size(seat));
    const Bits hand = state.hand_of(seat);
    if ((hand & ~dealt) != 0 || count(dealt ^ hand) != placements_of(seat, state.ply)) return false;
    for (const int slot : Members(dealt ^ hand)) {
      const Stone played = canonical(game.stone(seat, slot, state.deal), rotation);
      for (const int cell : Members(unexplained)) {
        if (canonical(state.stones[cell], rotation) != played) continue;
        unexplained ^= bit(cell);
        break;
      }
    }
  }
  for (const int cell : Members(~filled)) {
    if (state.stones[cell] != Stone()) return false;
  }
  return unexplained == 0;
}

}  // namespace boxilies
