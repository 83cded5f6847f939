#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "agents/player.h"
#include "env/base/cancel.h"
#include "env/game/game.h"
#include "env/game/notation.h"

// Playing games and keeping their moves.
namespace boxilies {

void extend(const Game& game, Line& line, Move move);

// A new deal, then `plies` random moves.
Line random_line(const Game& game, int plies, Random& random);

// The first `plies` moves of `line`.
Line start_of_line(const Game& game, const Line& line, int plies);

// The result of a finished game for the player in `seat`.
int margin_for(const Game& game, const State& state, int seat);

// The players' choices for `states`. Throws InputError unless they are one legal move for each.
std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const State> states,
                                    std::span<const std::uint64_t> seeds);

// Plays all of `lines` to their ends, with one batch for each ply. The players are by seat.
void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled);

}  // namespace boxilies
