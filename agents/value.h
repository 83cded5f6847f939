#pragma once

#include "env/game/rules.h"

namespace boxilies {

// What a position is worth to the player to move.
struct Value {
  float outcome = 0;  // The chance of a win minus that of a loss.
  float margin = 0;   // The expected final margin.

  static constexpr Value exact(int final_margin) {
    return {static_cast<float>(sign(final_margin)), static_cast<float>(final_margin)};
  }
  // For the other player.
  constexpr Value operator-() const { return {-outcome, -margin}; }
  bool operator==(const Value&) const = default;
};

}  // namespace boxilies
