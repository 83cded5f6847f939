#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "agents/player.h"
#include "env/base/cancel.h"

namespace boxilies {

// In all of these a line may have a game of its own.

// The player's choices for `lines`. Throws InputError unless they are one legal move for each.
std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds);

using SeedOfMove = std::function<std::uint64_t(int line, int ply)>;

// Plays all of `lines` to their ends, with one batch for each ply. The players are by seat.
void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              const SeedOfMove& seed_of, const CancelCheck& check_cancelled);
// The same, with seeds drawn from one.
void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled);

// A hash of the deal and the moves.
std::uint64_t line_key(const Game& game, const Line& line);

}  // namespace boxilies
