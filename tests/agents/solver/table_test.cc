#include "agents/solver/table.h"

#include <gtest/gtest.h>

namespace boxilies::solving {
namespace {

// The first that is never stored differs from number 0 only in its second hash.
Key numbered_key(int number) {
  return {derive_seed(0, number == 10'001 ? 0 : number), derive_seed(1, number)};
}
Knowledge numbered_gain(int number) {
  return {static_cast<std::int8_t>(-(number % 60)), static_cast<std::int8_t>(number % 50), 0,
          static_cast<std::uint8_t>(5 + number % 4)};
}

// How many of the stored entries it still holds. It must know no others.
int fill_and_count(Table& table, int entries) {
  for (int i = 0; i < entries; ++i) {
    const bool is_new = table.store(numbered_key(i), numbered_gain(i));
    if (table.fill(is_new ? 1 : 0)) table.grow();
  }
  int held = 0;
  for (int i = 0; i < 2 * entries; ++i) {
    const Knowledge found = table.find(numbered_key(i));
    if (found == Knowledge()) continue;
    EXPECT_LT(i, entries);
    EXPECT_EQ(found, numbered_gain(i));
    ++held;
  }
  return held;
}

TEST(Table, GrowsToHoldNearlyEverything) {
  Table table(std::size_t{1} << 24);
  EXPECT_GT(fill_and_count(table, 10'001), 9000);
}

TEST(Table, KeepsToItsMemoryAndNeverAnswersForAnotherKey) {
  constexpr int kBytes = 1 << 14;
  constexpr int kEntryBytes = 16;
  Table table(kBytes);
  const int held = fill_and_count(table, 10'001);
  EXPECT_LE(held * kEntryBytes, kBytes * 2 / 3);
  EXPECT_GT(held * kEntryBytes, kBytes / 4);
}

TEST(Table, ALaterBoundLosesNoEarlierOne) {
  Table table(1 << 14);
  table.store(numbered_key(0), {.lower = 2, .empties = 5});
  table.store(numbered_key(0), {.upper = 3, .empties = 5});
  EXPECT_EQ(table.find(numbered_key(0)), (Knowledge{2, 3, 0, 5}));
}

}  // namespace
}  // namespace boxilies::solving
