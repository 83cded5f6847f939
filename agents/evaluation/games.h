#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "agents/player.h"
#include "env/base/cancel.h"

namespace boxilies {

// The players' choices for `lines`. Throws InputError unless they are one legal move for each.
std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds);

// Plays all of `lines` to their ends, with one batch for each ply. The players are by seat.
void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled);

}  // namespace boxilies
