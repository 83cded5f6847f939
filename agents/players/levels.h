#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>

#include "agents/player.h"
#include "agents/solver/limits.h"
#include "env/game/game.h"

namespace boxilies {

// A way of playing that errs as people do. Moves tempt it by what they capture at once, less the
// reply that it notices. Sometimes it sees through a position, and plays the most tempting of the
// best moves; otherwise it plays the most tempting of all.
struct Level {
  std::string_view name;
  float caution;  // How much the opponent's best capture in reply counts, from 0 to 1.
  float whim;     // The scale of the noise on a move's appeal, in captures.
  int horizon;    // With at most this many empty cells it always sees through,
  float insight;  // and with more it does so with this chance.
};

inline constexpr std::array<Level, 3> kLevels = {
    {{"easy", 0, 0.3F, 1, 0}, {"medium", 0.7F, 0.15F, 3, 0.3F}, {"hard", 0.9F, 0.1F, 5, 0.8F}}};

// Looks one reply ahead and plays the last moves exactly. It is quick on any board and needs no
// bot.
inline constexpr Level kCareful = {"careful", 0.9F, 0.1F, 4, 0};
// The same, with more of the ending exact.
inline constexpr Level kFarsighted = {"", kCareful.caution, kCareful.whim, 6, 0};

// Where a position is beyond the solver, to see through it is to play the move of `bot`. That may
// be null if the level has no insight or first_solvable_ply() is 0. `limits` hold for each move; at
// a limit the player just plays the most tempting move.
std::unique_ptr<Player> make_level_player(const Game& game, const Level& level,
                                          std::unique_ptr<Player> bot = nullptr,
                                          SolverLimits limits = {},
                                          std::size_t memory_bytes = kDefaultSolverBytes);

}  // namespace boxilies
