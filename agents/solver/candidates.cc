#include "agents/solver/candidates.h"

#include <algorithm>
#include <array>

namespace boxilies::solving {
namespace {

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

}  // namespace

Candidate* write_candidates(const Board& board, const Stones& stones, const Position& position,
                            const Frontier& frontier, int cell, Candidate* out) {
  const std::uint32_t facing = board.facing(position.seat, cell);
  const std::uint32_t victims = board.sides_towards(cell, position.theirs);
  const std::uint32_t open = board.sides_towards(cell, position.empty);
  const std::uint32_t contested = board.sides_towards(cell, frontier.open_twice);
  const std::uint32_t strongest = std::max(frontier.my_strongest, frontier.their_strongest);
  const bool one_side_exposed = count(open) == 1;

  for (const int index : Members(stones.distinct(position.my_hand))) {
    const Stones::Slot& slot = stones[index];
    std::array<Effect, kSides> effects;
    Bits kept = 0;
    for (int turn = 0; turn < slot.turn_count; ++turn) {
      const std::uint32_t stone = slot.bytes[turn];
      const std::uint32_t captures = victims & ~sides_with_at_least(facing, stone);
      const std::uint32_t unbeatable = sides_with_at_least(stone, strongest);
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
      *out++ = {{index, slot.turns[turn], cell}, slot.bytes[turn]};
    }
  }
  return out;
}

}  // namespace boxilies::solving
