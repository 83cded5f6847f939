#include "agents/network/value_cache.h"

#include <utility>

namespace boxilies {
namespace {

// Small enough to leave the weights their place in the CPU's cache.
constexpr std::size_t kCachedValues = 1 << 14;

}  // namespace

ValueCache::ValueCache(Game game, std::unique_ptr<Evaluator> network)
    : game_(std::move(game)), network_(std::move(network)), entries_(kCachedValues) {}

// A sum of independent 64-bit hashes: a lookup meets another position's key once in 10^19 times.
std::uint64_t ValueCache::key_of(const State& state) const {
  const auto base = static_cast<std::uint32_t>(margin_without_captures(game_, state));
  std::uint64_t key = derive_seed(state.empty, std::uint64_t{state.deal} << 32 | base) +
                      derive_seed(state.my_hand | bit(63), state.their_hand);
  for (const int cell : Members(state.empty)) {
    std::uint64_t around = cell;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const Bits other = game_.neighbour_set(cell, side);
      // An empty cell shows no arrows, and nor does a rim once it is masked.
      const int arrows = game_.facing(state, cell, side) & -static_cast<int>(other != 0);
      around = around << 5 | arrows << 1 | static_cast<int>((other & state.mine) != 0);
    }
    key += scramble((around + 1) * kGoldenGamma);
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
