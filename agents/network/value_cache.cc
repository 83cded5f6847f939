#include "agents/network/value_cache.h"

#include <utility>

namespace boxilies {
namespace {

// Small enough to leave the weights their place in the CPU's cache.
constexpr std::size_t kCachedValues = 1 << 14;

// By a set of sides, the bits of a stone that hold their arrows.
constexpr auto kArrowsOfSides = [] {
  std::array<std::uint16_t, 1 << kSides> masks{};
  for (std::size_t sides = 0; sides < masks.size(); ++sides) {
    for (const int side : Members(sides)) masks[sides] |= kMaxArrows << (4 * side);
  }
  return masks;
}();

}  // namespace

ValueCache::ValueCache(Game game, std::unique_ptr<Evaluator> network)
    : game_(std::move(game)), network_(std::move(network)), entries_(kCachedValues) {}

// A sum of independent 64-bit hashes: a lookup meets another position's key once in 10^19 times.
std::uint64_t ValueCache::key_of(const State& state) const {
  const auto base = static_cast<std::uint32_t>(margin_without_captures(game_, state));
  std::uint64_t key = derive_seed(state.empty, std::uint64_t{state.deal} << 32 | base) +
                      derive_seed(state.my_hand | bit(63), state.their_hand);
  for (const int cell : Members(state.mine | state.theirs)) {
    unsigned open_sides = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int other = game_.neighbour(cell, side);
      open_sides |= static_cast<unsigned>(contains(state.empty, other == kNoCell ? cell : other))
                    << side;
    }
    const std::uint64_t exposed = state.stones[cell].bits() & kArrowsOfSides[open_sides];
    const std::uint64_t owner = contains(state.mine, cell) ? 1 : 2;
    key += open_sides == 0 ? 0 : scramble(((exposed << 2 | owner) << 6 | cell) * kGoldenGamma);
  }
  return key;
}

void ValueCache::evaluate(std::span<Query> batch) {
  misses_.clear();
  forwarded_.clear();
  for (Query& query : batch) {
    const std::uint64_t key = key_of(*query.state);
    if (query.moves.empty() && entry_of(key).key == key) {
      query.value = entry_of(key).value;
    } else {
      misses_.push_back({&query, key});
      forwarded_.push_back(query);
    }
  }
  if (forwarded_.empty()) return;
  network_->evaluate(forwarded_);
  for (std::size_t i = 0; i < misses_.size(); ++i) {
    misses_[i].query->value = forwarded_[i].value;
    entry_of(misses_[i].key) = {misses_[i].key, forwarded_[i].value};
  }
}

}  // namespace boxilies
