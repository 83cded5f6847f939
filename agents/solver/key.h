#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "agents/solver/position.h"
#include "env/game/symmetry.h"

namespace boxilies::solving {

// Two independent hashes of all that the gain of a position depends on.
using Key = std::array<std::uint64_t, 2>;

class Keys {
 public:
  // For a game with fixed stones.
  explicit Keys(const Game& game);

  // Sides that can't change who owns a stone are left out. Early in the game, positions that are
  // images of one another get the same key.
  Key of(const Board& board, const Position& position, const Frontier& frontier) const;

 private:
  struct View {
    Symmetry symmetry;
    std::array<std::array<std::uint8_t, kMaxHand>, 2> slot{};
  };

  std::vector<View> views_;  // But for the identity.
};

}  // namespace boxilies::solving
