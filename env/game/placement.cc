#include "env/game/placement.h"

#include <algorithm>
#include <array>

#include "env/game/rules.h"

namespace boxilies {
namespace {

// What an empty cell faces, laid out to try a stone on all four sides at once.
class Surroundings {
 public:
  Surroundings(const Game& game, const State& state, int cell) {
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      // Masks in place of branches, which couldn't be foreseen.
      const auto if_among = [&](Bits cells, std::uint32_t value) {
        return value & -static_cast<std::uint32_t>((game.neighbour_set(cell, side) & cells) != 0);
      };
      capture_bias_ |= if_among(state.theirs, 0x7f - game.facing(state, cell, side)) << (8 * side);
      open_sides_ |= if_among(state.empty, kMaxArrows) << (4 * side);
    }
  }

  // A side's byte reaches 0x80 just when its arrows beat an opposing stone's. The product gathers
  // those four top bits.
  std::uint8_t captures(std::uint32_t stone_bytes) const {
    return static_cast<std::uint8_t>((((stone_bytes + capture_bias_) & 0x80808080U) * 0x204081U) >>
                                     28);
  }
  Stone exposed(Stone stone) const {
    return std::bit_cast<Stone>(static_cast<std::uint16_t>(stone.bits() & open_sides_));
  }

 private:
  std::uint32_t capture_bias_ = 0;
  std::uint32_t open_sides_ = 0;
};

struct TurnedStone {
  Stone stone;
  std::uint8_t slot;
  std::uint8_t turns;
  std::uint32_t bytes;
};

}  // namespace

Placement placement_of(const Game& game, const State& state, Move move) {
  const Stone stone = game.my_stone(state, move.slot).turned(move.turns);
  const Surroundings around(game, state, move.cell);
  return {move, around.captures(stone.bytes()), around.exposed(stone)};
}

int write_distinct_placements(const Game& game, const State& state, Placement* out) {
  std::array<TurnedStone, std::size_t{kMaxHand} * kSides> choices;
  int choice_count = 0;
  for (const int slot : Members(state.my_hand)) {
    const Stone stone = game.my_stone(state, slot);
    if (std::any_of(choices.begin(), choices.begin() + choice_count,
                    [&](const TurnedStone& earlier) { return earlier.stone == stone; })) {
      continue;
    }
    for (const int turns : Members(game.turns_of(stone))) {
      const Stone turned = stone.turned(turns);
      choices[choice_count++] = {turned, static_cast<std::uint8_t>(slot),
                                 static_cast<std::uint8_t>(turns), turned.bytes()};
    }
  }

  int size = 0;
  for (const int cell : Members(state.empty)) {
    const Surroundings around(game, state, cell);
    // The effects of the last three choices: a stone's other turns are among them.
    std::array<std::uint32_t, 3> recent = {~0U, ~0U, ~0U};
    for (int i = 0; i < choice_count; ++i) {
      const TurnedStone& choice = choices[i];
      const std::uint8_t captures = around.captures(choice.bytes);
      const Stone exposed = around.exposed(choice.stone);
      const std::uint32_t effect = choice.slot << 24 | captures << 16 | exposed.bits();
      out[size] = {{choice.slot, choice.turns, cell}, captures, exposed};
      size += static_cast<int>(effect != recent[0]) & static_cast<int>(effect != recent[1]) &
              static_cast<int>(effect != recent[2]);
      recent = {effect, recent[0], recent[1]};
    }
  }
  return size;
}

void append_distinct_placements(const Game& game, const State& state, std::vector<Placement>& out) {
  const std::size_t first = out.size();
  out.resize(first + most_placements(state));
  out.resize(first + write_distinct_placements(game, state, out.data() + first));
}

Move distinct_move_like(const Game& game, const State& state, Move move) {
  const auto kind_of = [&](int slot) {
    return canonical(game.my_stone(state, slot), game.spec().rotation);
  };
  const Placement given = placement_of(game, state, move);
  for (const int slot : Members(state.my_hand)) {
    if (kind_of(slot) != kind_of(move.slot)) continue;
    for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
      const Placement other = placement_of(game, state, {slot, turns, move.cell});
      if (other.captures == given.captures && other.exposed == given.exposed) return other.move;
    }
  }
  return move;
}

int place_of(std::span<const Placement> distinct, Move move) {
  const auto order = [](Move one) { return one.cell << 16 | one.slot << 8 | one.turns; };
  const auto found = std::ranges::lower_bound(
      distinct, order(move), {}, [&](const Placement& placement) { return order(placement.move); });
  return static_cast<int>(found - distinct.begin());
}

int margin_after_last_move(const Game& game, const State& state) {
  const Surroundings around(game, state, std::countr_zero(state.empty));
  int most = 0;
  for (const int slot : Members(state.my_hand)) {
    const std::uint32_t bytes = game.my_stone(state, slot).bytes();
    for (const int turns : Members(allowed_turns(game.spec().rotation))) {
      most = std::max(most, count(around.captures(std::rotl(bytes, 8 * turns))));
    }
  }
  return margin_without_captures(game, state) + 2 * most;
}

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
