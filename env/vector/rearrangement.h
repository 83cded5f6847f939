#pragma once

#include <cstdint>
#include <vector>

#include "env/game/game.h"

// Other views of an observation. Each lists, for every entry of the result, the entry that it
// copies.
namespace boxilies {

using Sources = std::vector<std::int32_t>;

// [channels][cells]: the four sides' arrows, mine, theirs and empty. Then each further entry of the
// observation fills a channel of its own.
Sources plane_sources(const Game& game);

struct ArraySymmetry {
  Sources observation;
  Sources actions;
};

// Those of the game's symmetries that move the actions alike in all positions. The identity is
// first. An image is a position of the game itself. But where the players' stones differ or are
// dealt, its hands may hold their stones another way up.
std::vector<ArraySymmetry> array_symmetries(const Game& game);

}  // namespace boxilies
