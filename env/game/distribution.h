#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "env/base/random.h"
#include "env/game/game.h"

namespace boxilies {

enum class RotationChoice : std::uint8_t { kAny, kHalf, kNone, kAll };

// Games to draw from. docs/training.md explains the settings.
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

// A game with fixed stones. min_side must not be above max_side, and some stones have a weight.
Game draw_game(const GameDistribution& distribution, Random& random);

// A square board with as many standard sets as it takes.
Game square_game(int side);

// A game with fixed stones in a few bytes, without its stones' names.
struct PackedGame {
  explicit PackedGame(const Game& game);
  PackedGame() = default;
  // Throws InputError.
  Game unpack() const;

  Bits holes = 0;
  std::array<std::array<Stone, kMaxHand>, 2> stones{};
  std::array<std::uint16_t, 2> hand_sizes{};
  std::uint16_t columns = 0;
  std::uint16_t rows = 0;
  std::uint16_t rotation = 0;
  std::uint16_t scoring = 0;
};
static_assert(std::has_unique_object_representations_v<PackedGame>);

}  // namespace boxilies
