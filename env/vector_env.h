#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "env/game.h"

namespace boxilies {

class VectorEnv {
 public:
  // Where a step writes. An empty span is skipped.
  struct Buffers {
    std::span<std::int8_t> observations;
    std::span<std::uint8_t> masks;
    std::span<float> rewards;
    std::span<std::uint8_t> terminated;
  };

  VectorEnv(Game game, int size);

  // Game i starts as game.start(random) with Random(seeds[i]).
  void reset(std::span<const std::uint64_t> seeds, const Buffers& out);
  void step(std::span<const std::int32_t> actions, const Buffers& out);
  State state(int index) const { return states_[index]; }

 private:
  void write(std::size_t index, const Buffers& out) const;

  Game game_;
  std::vector<State> states_;
};

}  // namespace boxilies
