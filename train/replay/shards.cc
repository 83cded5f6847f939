#include "train/replay/shards.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace boxilies {
namespace {

// Of a sample, counted in cells: the position itself, its empty cells, the stones beside those, and
// its moves.
int work_for(const State& state) {
  const int empties = count(state.empty);
  return 5 + empties + std::min<int>(state.ply, empties) / 2 + empties * count(state.my_hand) / 48;
}

// The longest goes first, each to the shard with the least work so far (Graham, 1969).
void balance(const Replay& replay, std::vector<DrawnShard>& shards) {
  using Pair = std::pair<int, int>;
  std::vector<Pair> samples;  // With their work first.
  std::priority_queue<Pair, std::vector<Pair>, std::greater<>> loads;
  for (DrawnShard& shard : shards) {
    for (const int sample : shard.samples) {
      samples.emplace_back(work_for(replay.state(sample)), sample);
    }
    shard.samples.clear();
    loads.emplace(0, loads.size());
  }
  std::ranges::sort(samples, std::greater());
  for (const auto [work, sample] : samples) {
    const auto [load, shard] = loads.top();
    loads.pop();
    loads.emplace(load + work, shard);
    shards[shard].samples.push_back(sample);
  }
}

}  // namespace

std::vector<DrawnShard> draw_batch(const Replay& replay, int batch_size, Sharding sharding,
                                   std::uint64_t seed) {
  const int count = (batch_size - 1) / sharding.size + 1;
  std::vector<DrawnShard> shards(count);
  for (int shard = 0; auto& [samples, random] : shards) {
    random = Random(shard == 0 ? seed : derive_seed(seed, shard));
    samples.resize(batch_size / count + static_cast<int>(shard++ < batch_size % count));
    for (int& sample : samples) sample = replay.draw(random);
  }
  if (sharding.is_balanced) balance(replay, shards);
  return shards;
}

}  // namespace boxilies
