#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "agents/player.h"
#include "agents/solver/solver.h"
#include "env/game/game.h"

namespace boxilies {

// A way of playing that errs as people do. A move's score is what it captures at once, less the
// opponent's best reply, plus noise. Some moves are played exactly: the highest score among the
// optimal moves. The others take the highest score of all.
struct Level {
  std::string_view name;
  float reply_weight;  // How much the opponent's best capture in reply counts, from 0 to 1.
  float noise;         // The scale of the Gumbel noise on a score, in captures.
  int endgame;         // With at most this many empty cells it always plays exactly,
  float exact_share;   // and with more it does so with this probability.
};

inline constexpr std::array<Level, 3> kLevels = {
    {{"easy", 0, 0.3F, 1, 0}, {"medium", 0.7F, 0.15F, 3, 0.3F}, {"hard", 0.9F, 0.1F, 5, 0.8F}}};

// Looks one reply ahead and plays the last moves exactly. It is quick on any board and needs no
// bot.
inline constexpr Level kCareful = {"careful", 0.9F, 0.1F, 4, 0};
// The same, with more of the ending exact.
inline constexpr Level kCarefulLongEndgame = {"", kCareful.reply_weight, kCareful.noise, 6, 0};

// One of kLevels or kCareful, else null.
const Level* level_named(std::string_view name);
// Whether the level plays moves exactly that the solver can't reach in this game.
bool needs_bot(const Level& level, const Game& game);

// Where a position is beyond the solver, the move of `bot` stands in for the exact one. `limits`
// hold for each move; at a limit the player takes the highest score. Throws InputError if it
// needs_bot() and has none.
PlayerFactory level_player(const Game& game, const Level& level, PlayerFactory bot = nullptr,
                           const SolverLimits& limits = {},
                           std::size_t memory_bytes = kDefaultSolverBytes);

}  // namespace boxilies
