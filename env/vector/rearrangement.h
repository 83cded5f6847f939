#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "env/game/sets/games.h"

// Other views of an observation. Each lists, for every entry of the result, the entry that it
// copies.
namespace boxilies {

using Sources = std::vector<std::int32_t>;

// [channels][cells]: the four sides' arrows, mine, theirs and empty. Then each further entry of the
// observation fills a channel of its own.
Sources plane_sources(const Frame& frame);

// [tokens][features]: one for each cell, then for each slot of the mover and of the opponent. An
// entry is its source's times `factors`, plus `constants`.
inline constexpr std::array kTokenFeatures = {"north",  "east",  "south",      "west", "mine",
                                              "theirs", "empty", "in_hand",    "row",  "column",
                                              "seat",   "turns", "hands_score"};
struct TokenView {
  Sources sources;
  std::vector<std::int8_t> factors;
  std::vector<std::int8_t> constants;
};
TokenView token_view(const Games& games);

struct ArraySymmetry {
  Sources observation;
  Sources actions;
};

// Those of the game's symmetries that move the actions alike in all positions. The identity is
// first. An image is a position of the game itself. But where the players' stones differ or are
// dealt, its hands may hold their stones another way up. For a set they are the turns of the whole
// frame, which take a board to another corner.
std::vector<ArraySymmetry> array_symmetries(const Games& games);

}  // namespace boxilies
