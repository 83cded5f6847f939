#include "train/replay/shards.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace boxilies {
namespace {

constexpr int kDrawnTogether = 256;

// Of a sample, counted in cells: the position itself, its empty cells, the stones beside those, and
// its moves.
int work_for(const State& state) {
  const int empties = count(state.empty);
  return 5 + empties + std::min<int>(state.ply, empties) / 2 + empties * count(state.my_hand) / 48;
}

std::vector<DrawnShard> empty_shards(int batch_size, int shard_size, std::uint64_t seed) {
  std::vector<DrawnShard> shards((batch_size - 1) / shard_size + 1);
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    shards[shard].random = Random(shard == 0 ? seed : derive_seed(seed, shard));
  }
  return shards;
}

// The longest goes first, each to the shard with the least work so far (Graham, 1969).
void deal(const Replay& replay, const std::vector<DrawnShard>& drawn, bool by_work,
          std::vector<DrawnShard>& shards) {
  using Pair = std::pair<int, int>;
  std::vector<Pair> samples;  // With their work first.
  for (const DrawnShard& part : drawn) {
    for (const int sample : part.samples) {
      samples.emplace_back(by_work ? work_for(replay.state(sample)) : 1, sample);
    }
  }
  std::priority_queue<Pair, std::vector<Pair>, std::greater<>> loads;
  while (loads.size() < shards.size()) loads.emplace(0, loads.size());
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
  std::vector<DrawnShard> drawn = empty_shards(batch_size, kDrawnTogether, seed);
  const int count = static_cast<int>(drawn.size());
  for (int part = 0; auto& [samples, random] : drawn) {
    samples.resize(batch_size / count + static_cast<int>(part++ < batch_size % count));
    for (int& sample : samples) sample = replay.draw(random);
  }
  if (sharding.size == kDrawnTogether && !sharding.is_balanced) return drawn;
  std::vector<DrawnShard> shards = empty_shards(batch_size, sharding.size, scramble(seed));
  deal(replay, drawn, sharding.is_balanced, shards);
  return shards;
}

}  // namespace boxilies
