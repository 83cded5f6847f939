#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "evaluate/statistics/estimate.h"

namespace boxilies {

// The two games of an opening are not independent, so a match is counted in pairs: how many gave
// the player 0, ½, 1, 1½ and 2 points.
using Pentanomial = std::array<int, 5>;

int pairs_in(const Pentanomial& pairs);

// These have an empirical likelihood interval. It allows for results that have not come up, so it
// never has zero width. The pairs count as `independent` ones. It is wider if the sequential test
// chose when to stop, which flatters the winner.

// The share of the points.
Estimate score_of(const Pentanomial& pairs, int independent, bool is_sequential = false);
// The mean margin of a game, from how many pairs had each sum of their two margins. It allows for a
// pair in which one game has the largest margin that there is, for either player.
Estimate margin_of(const std::map<int, int>& pairs, int largest_margin, int independent,
                   bool is_sequential = false);

// The sequential test. However often it is asked, it names a player that is not the stronger with
// at most half of this probability each, and calls players that differ by more than kEqualElo
// equal with at most this probability.
inline constexpr double kDecisionError = 0.05;
inline constexpr double kEqualElo = 10;

enum class Decision : std::uint8_t { kUndecided, kStronger, kWeaker, kEqual };

// For independent pairs.
Decision decide(const Pentanomial& counted);

}  // namespace boxilies
