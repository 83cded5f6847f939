#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "agents/solver/key.h"

namespace boxilies::solving {

// What is known of a position's gain.
struct Knowledge {
  std::int8_t lower = INT8_MIN;
  std::int8_t upper = INT8_MAX;
  std::uint8_t failed_proof = 0;  // Names a relaxed proof that isn't worth trying again.
  std::uint8_t empties = 0;       // 0 if it was never stored.

  bool operator==(const Knowledge&) const = default;
};

// Holds 96 bits of each key. Threads may share it without a lock, but for grow(). Where a bucket is
// full, the position with the fewest empty cells makes room.
class Table {
 public:
  // `bytes` also covers the old table during a doubling.
  explicit Table(std::size_t bytes);

  Knowledge find(const Key& key) const;
  // Returns whether it took a free entry. The caller adds those up, and passes them to fill().
  bool store(const Key& key, Knowledge known);

  // Returns whether it is time to grow().
  bool fill(std::size_t entries);
  void grow();

 private:
  // `check` is the first hash xor `data`, so that the halves of two writes match no key.
  struct Entry {
    std::atomic<std::uint64_t> check;
    std::atomic<std::uint64_t> data;  // 63..32 of the second hash | 31..0 Knowledge
  };
  static constexpr std::size_t kWays = 4;
  struct alignas(kWays * sizeof(Entry)) Bucket : std::array<Entry, kWays> {};

  std::size_t most_buckets_;
  std::vector<Bucket> buckets_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace boxilies::solving
