#include "agents/solver/table.h"

#include <gtest/gtest.h>

namespace boxilies::solving {
namespace {

// Keys that differ only in their last word.
Key numbered_key(int number) { return {bit(kEntryBits), 0, static_cast<std::uint64_t>(number)}; }
Bounds numbered_gain(int number) { return {-(number % 60), number % 50}; }

// How many of the stored entries it still holds. It must know no others.
int fill_and_count(Table& table, int entries) {
  const Bounds unknown = table.find(numbered_key(-1));
  for (int i = 0; i < entries; ++i) table.store(numbered_key(i), numbered_gain(i), 5 + i % 4);
  int held = 0;
  for (int i = 0; i < 2 * entries; ++i) {
    const Bounds found = table.find(numbered_key(i));
    if (found == unknown) continue;
    EXPECT_LT(i, entries);
    EXPECT_EQ(found, numbered_gain(i));
    ++held;
  }
  return held;
}

TEST(Table, GrowsToHoldNearlyEverything) {
  Table table(3, std::size_t{1} << 24);
  EXPECT_GT(fill_and_count(table, 10'000), 9000);
}

TEST(Table, KeepsToItsMemoryAndNeverAnswersForAnotherKey) {
  constexpr int kBytes = 1 << 14;
  constexpr int kEntryBytes = 24;
  Table table(3, kBytes);
  const int held = fill_and_count(table, 10'000);
  EXPECT_LE(held * kEntryBytes, kBytes);
  EXPECT_GT(held * kEntryBytes, kBytes / 4);
}

}  // namespace
}  // namespace boxilies::solving
