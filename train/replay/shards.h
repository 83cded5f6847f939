#pragma once

#include <cstdint>
#include <vector>

#include "train/replay/replay.h"

namespace boxilies {

// How a learner wants a batch to be cut up.
struct Sharding {
  int size;  // A batch has a shard for each so many samples.
  // Whether a sample costs more with each cell that is still in play. Then the shards get about
  // equal work and not equal sizes, as a step waits for the slowest.
  bool is_balanced = false;
};

struct DrawnShard {
  std::vector<int> samples;  // Places in the replay.
  Random random;             // For their symmetries.
};

// The shards follow from the arguments alone, never from the threads. Every sharding gives the same
// samples, so a GPU learns from the batch that a CPU would.
std::vector<DrawnShard> draw_batch(const Replay& replay, int batch_size, Sharding sharding,
                                   std::uint64_t seed);

}  // namespace boxilies
