#include "agents/solver/candidates.h"

#include <array>

namespace boxilies::solving {
namespace {

// Sides are bytes, as in Stone::bytes(), and a set of sides is the top bit of each.
constexpr std::uint32_t kEachSide = 0x01010101;
constexpr std::uint32_t kTopBits = 0x80808080;

constexpr std::uint32_t sides_with_at_least(std::uint32_t stone, int arrows) {
  return ((stone | kTopBits) - arrows * kEachSide) & kTopBits;
}
constexpr std::uint32_t arrows_on(std::uint32_t sides) { return sides - (sides >> 7); }

constexpr std::uint32_t kSafe = ~0U;

struct Effect {
  std::uint32_t for_now;  // Sides where it captures a stone that may change hands again.
  int for_good;           // The number of its other captures.
  // Its arrows that face empty cells, all unbeatable ones alike; kSafe if it can't be captured.
  std::uint32_t exposed;
};

// A stone ends with the last player to beat one of its sides, whoever held it before. So holding a
// stone never hurts, and is worth at most one. More arrows may hurt, by defending a captured stone
// for its new owner, but not if only one side is exposed.
bool is_no_worse(const Effect& one, const Effect& other, bool one_side_exposed) {
  const bool as_safe = one.exposed == other.exposed || one.exposed == kSafe ||
                       (one_side_exposed && one.exposed > other.exposed);
  return one.for_good - other.for_good >=
         count(other.for_now & ~one.for_now) + static_cast<int>(!as_safe);
}

// Stones with many turns are worth keeping for later.
int score_of(const Effect& effect, const Stones::Slot& slot) {
  return 16 * effect.for_good + 10 * count(effect.for_now) + (effect.exposed == kSafe ? 5 : 0) -
         slot.turn_count;
}

}  // namespace

Candidate* write_candidates(const Board& board, const Stones& stones, const Position& position,
                            const Frontier& frontier, int cell, Candidate* out) {
  std::uint32_t capture_bias = 0;  // Carries a side's arrows into the top bit just if they capture.
  std::uint32_t open = 0;
  std::uint32_t contested = 0;
#pragma GCC unroll 4
  for (int side = 0; side < kSides; ++side) {
    const auto if_among = [&](Bits cells, std::uint32_t byte) {
      const bool is_among = (board.neighbour(cell, side) & cells) != 0;
      return (byte & -static_cast<std::uint32_t>(is_among)) << (8 * side);
    };
    capture_bias |= if_among(position.theirs, 0x7f - board.facing(cell, side));
    open |= if_among(position.empty, 0x80);
    contested |= if_among(frontier.open_twice, 0x80);
  }
  const bool one_side_exposed = count(open) == 1;

  for (const int index : Members(stones.distinct(position.my_hand))) {
    const Stones::Slot& slot = stones[index];
    std::array<Effect, kSides> effects;
    Bits kept = 0;
    for (int turn = 0; turn < slot.turn_count; ++turn) {
      const std::uint32_t stone = slot.bytes[turn];
      const std::uint32_t captures = (stone + capture_bias) & kTopBits;
      const std::uint32_t unbeatable = sides_with_at_least(stone, frontier.strongest);
      const std::uint32_t weak = open & ~sides_with_at_least(stone, frontier.their_strongest);
      const Effect effect = {captures & contested, count(captures & ~contested),
                             weak == 0 ? kSafe : (stone | arrows_on(unbeatable)) & arrows_on(open)};
      bool needed = true;
      Bits outdone = 0;
      for (int other = 0; other < turn; ++other) {
        needed &= !is_no_worse(effects[other], effect, one_side_exposed);
        outdone |= static_cast<Bits>(is_no_worse(effect, effects[other], one_side_exposed))
                   << other;
      }
      effects[turn] = effect;
      kept = needed ? (kept & ~outdone) | bit(turn) : kept;
    }
    for (const int turn : Members(kept)) {
      *out++ = {{index, slot.turns[turn], cell}, score_of(effects[turn], slot)};
    }
  }
  return out;
}

}  // namespace boxilies::solving
