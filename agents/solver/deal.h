#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "agents/solver/ending.h"
#include "agents/solver/key.h"
#include "agents/solver/table.h"

namespace boxilies::solving {

// All that depends on the stones. A solver's threads share it.
struct Deal {
  static constexpr int kUsualSlots = 16;  // Their options fit one machine word.

  Deal(const Game& fixed, std::uint32_t deal_number, std::size_t memory_bytes)
      : number(deal_number),
        stones{Stones(fixed, 0), Stones(fixed, 1)},
        keys(fixed),
        table(memory_bytes) {
    if (fixed.slots() <= kUsualSlots) {
      usual_ending.emplace(fixed);
    } else {
      wide_ending.emplace(fixed);
    }
  }

  template <typename Use>
  auto with_ending(const Use& use) const {
    return usual_ending ? use(*usual_ending) : use(*wide_ending);
  }

  std::uint32_t number;
  std::array<Stones, 2> stones;
  std::optional<Ending<kUsualSlots>> usual_ending;
  std::optional<Ending<kMaxHand>> wide_ending;
  Keys keys;
  Table table;
};

}  // namespace boxilies::solving
