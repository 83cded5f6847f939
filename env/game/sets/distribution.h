#pragma once

#include <cstdint>

#include "env/base/random.h"
#include "env/game/packed_game.h"
#include "env/game/sets/frame.h"

namespace boxilies {

enum class RotationChoice : std::uint8_t { kAny, kHalf, kNone, kAll };

// Games to draw from. docs/games.md explains the settings.
struct GameDistribution {
  int min_side = 1;
  int max_side = kMaxBoardSide;
  float square_share = 0.6F;
  float hole_share = 0.3F;
  // In proportion to each other.
  float standard_stones = 0.4F;
  float official_stones = 0.3F;
  float free_stones = 0.3F;
  int max_arrows = kMaxArrows;  // On a side of a free stone.
  RotationChoice rotations = RotationChoice::kAll;

  bool operator==(const GameDistribution&) const = default;
};

// For these, min_side must not be above max_side, and some stones have a weight.

// It allocates nothing.
PackedGame draw_game(const GameDistribution& distribution, Random& random);
// One game in a thousand, by a hash of its stones alone, is kept for benchmarks: no set draws it.
// No game with standard sets is.
bool is_reserved(const PackedGame& game);
// Whether it may draw a game with the same PackedGame::key().
bool may_draw(const GameDistribution& distribution, const PackedGame& game);
// The least that holds all its games.
Frame frame_of(const GameDistribution& distribution);

// A square board with as many standard sets as it takes.
Game square_game(int side);

}  // namespace boxilies
