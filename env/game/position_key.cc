#include "env/game/position_key.h"

#include "env/game/rules.h"

namespace boxilies {

// A sum of independent 64-bit hashes: a lookup meets another position's key once in 10^19 times.
std::uint64_t position_key(const Game& game, const State& state) {
  const auto base = static_cast<std::uint32_t>(margin_without_captures(game, state));
  std::uint64_t key = derive_seed(state.empty, std::uint64_t{state.deal} << 32 | base) +
                      derive_seed(state.my_hand | bit(63), state.their_hand);
  for (const int cell : Members(state.empty)) {
    std::uint64_t around = cell;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const Bits other = game.neighbour_set(cell, side);
      // An empty cell shows no arrows, and nor does a rim once it is masked.
      const int arrows = game.facing(state, cell, side) & -static_cast<int>(other != 0);
      around = around << 5 | arrows << 1 | static_cast<int>((other & state.mine) != 0);
    }
    key += scramble((around + 1) * kGoldenGamma);
  }
  return key;
}

}  // namespace boxilies
