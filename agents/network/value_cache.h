#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "agents/evaluator.h"

namespace boxilies {

// Remembers a network's values. It keeps no logits, so a question about moves always goes on.
class ValueCache {
 public:
  // Positions with one key must have one value.
  using Key = std::function<std::uint64_t(const Query&)>;

  explicit ValueCache(Key key);

  // Answers what it can, and returns copies of the others.
  std::span<Query> look_up(std::span<Query> batch);
  // Once those have their answers: hands them to the batch, and keeps them.
  void store();

 private:
  struct Entry {
    std::uint64_t key = 0;
    Value value;
  };
  struct Miss {
    Query* query;
    std::uint64_t key;
  };

  Entry& entry_of(std::uint64_t key);

  Key key_;
  std::vector<Entry> entries_;
  std::vector<Miss> misses_;
  std::vector<std::uint64_t> keys_;
  std::vector<Query> forwarded_;
};

}  // namespace boxilies
