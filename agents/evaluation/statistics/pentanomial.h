#pragma once

#include <array>
#include <cstdint>

#include "agents/evaluation/statistics/estimate.h"

namespace boxilies {

// The two games of an opening are not independent, so a match is counted in pairs: how many gave
// the player 0, ½, 1, 1½ and 2 points.
using Pentanomial = std::array<int, 5>;

int pairs_in(const Pentanomial& pairs);

// The share of the points, with its empirical likelihood interval. Only `distinct` of
// the pairs are independent. It stays within 0 and 1, and never has zero width.
Estimate score_of(const Pentanomial& pairs, int distinct);

// The sequential test. However often it is asked, it names a player that is not the stronger with
// at most half of this probability each, and calls players that differ by more than kEqualElo
// equal with at most this probability.
inline constexpr double kDecisionError = 0.05;
inline constexpr double kEqualElo = 10;

enum class Decision : std::uint8_t { kUndecided, kStronger, kWeaker, kEqual };

// For independent pairs.
Decision decide(const Pentanomial& pairs);

}  // namespace boxilies
