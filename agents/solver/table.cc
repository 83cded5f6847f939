#include "agents/solver/table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace boxilies::solving {
namespace {

constexpr std::size_t kFirstBuckets = 64;
constexpr std::uint64_t kHashBits = ~std::uint64_t{UINT32_MAX};
constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

Knowledge knowledge_in(std::uint64_t data) {
  return std::bit_cast<Knowledge>(static_cast<std::uint32_t>(data));
}

bool matches(std::uint64_t check, std::uint64_t data, const Key& key) {
  return ((check ^ data ^ key[0]) | ((data ^ key[1]) & kHashBits)) == 0;
}

}  // namespace

Table::Table(std::size_t bytes)
    : most_buckets_(std::bit_floor(std::max<std::size_t>(bytes / sizeof(Bucket) * 2 / 3, 1))),
      buckets_(std::min(kFirstBuckets, most_buckets_)) {}

Knowledge Table::find(const Key& key) const {
  for (const Entry& entry : buckets_[key[0] & (buckets_.size() - 1)]) {
    const std::uint64_t data = entry.data.load(kRelaxed);
    if (matches(entry.check.load(kRelaxed), data, key)) return knowledge_in(data);
  }
  return {};
}

bool Table::store(const Key& key, Knowledge known) {
  Bucket& bucket = buckets_[key[0] & (buckets_.size() - 1)];
  Entry* place = bucket.data();
  int fewest = INT32_MAX;
  for (Entry& entry : bucket) {
    const std::uint64_t data = entry.data.load(kRelaxed);
    const Knowledge old = knowledge_in(data);
    const bool is_same = matches(entry.check.load(kRelaxed), data, key);
    if (is_same || old.empties < fewest) {
      place = &entry;
      fewest = old.empties;
    }
    if (!is_same) continue;
    known.lower = std::max(known.lower, old.lower);
    known.upper = std::min(known.upper, old.upper);
    break;
  }
  const std::uint64_t data = (key[1] & kHashBits) | std::bit_cast<std::uint32_t>(known);
  place->check.store(key[0] ^ data, kRelaxed);
  place->data.store(data, kRelaxed);
  return fewest == 0;
}

bool Table::fill(std::size_t entries) {
  return buckets_.size() < most_buckets_ && (used_ += entries) * 2 > buckets_.size() * kWays;
}

void Table::grow() {
  const std::vector<Bucket> old =
      std::exchange(buckets_, std::vector<Bucket>(std::min(most_buckets_, buckets_.size() * 2)));
  for (const Bucket& bucket : old) {
    for (const Entry& entry : bucket) {
      const std::uint64_t data = entry.data.load(kRelaxed);
      if (data != 0) store({entry.check.load(kRelaxed) ^ data, data}, knowledge_in(data));
    }
  }
}

}  // namespace boxilies::solving
