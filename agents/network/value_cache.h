#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "agents/evaluator.h"
#include "env/game/game.h"

namespace boxilies {

// Remembers a network's values. Positions that the network can't tell apart share an entry, so this
// is only for evaluators that see no more than Encoding's features.
//
// It owns its network, so no entry can outlive the weights that made it.
class ValueCache final : public Evaluator {
 public:
  ValueCache(Game game, std::unique_ptr<Evaluator> network);

  void evaluate(std::span<Query> batch) override;

 private:
  struct Entry {
    std::uint64_t key = 0;
    Value value;
  };
  struct Miss {
    Query* query;
    std::uint64_t key;
  };

  std::uint64_t key_of(const State& state) const;
  Entry& entry_of(std::uint64_t key) { return entries_[key & (entries_.size() - 1)]; }

  Game game_;
  std::unique_ptr<Evaluator> network_;
  std::vector<Entry> entries_;
  std::vector<Miss> misses_;
  std::vector<Query> forwarded_;
};

}  // namespace boxilies
