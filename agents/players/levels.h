#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "agents/player.h"
#include "agents/solver/solver.h"
#include "env/game/game.h"

namespace boxilies {

// A way of playing that errs as people do. A move's score is what it captures at once, less the
// opponent's best reply, plus noise. Some moves are played exactly: the highest score among the
// optimal moves. The others take the highest score of all.
struct Style {
  float reply_weight = 0;  // How much the opponent's best capture in reply counts, from 0 to 1.
  float noise = 0;         // The scale of the Gumbel noise on a score, in captures.
  int endgame = 0;         // With at most this many empty cells it always plays exactly,
  float exact_share = 0;   // and with more it does so with this probability.
  bool is_random = false;  // Then nothing else counts.

  bool operator==(const Style&) const = default;
};

// Each move is in one of two styles, so the margin runs evenly from the one's to the other's.
struct Level {
  static constexpr Level of(const Style& style) { return {style, style}; }
  bool operator==(const Level&) const = default;

  Style weaker;
  Style stronger;
  float stronger_share = 0;
};

struct NamedLevel {
  std::string_view name;
  // On the scale: about how much of the margin from `random` to `master` it makes up.
  double place;
  Style style;
};

inline constexpr std::array<NamedLevel, 3> kLevels = {{{"easy", 0.35, {0, 0.3F, 1, 0}},
                                                       {"medium", 0.7, {0.7F, 0.15F, 3, 0.3F}},
                                                       {"hard", 0.9, {0.9F, 0.1F, 5, 0.8F}}}};
// As in level:0.35.
inline constexpr std::string_view kLevelPrefix = "level:";

// Looks one reply ahead and plays the last moves exactly. It is quick on any board and needs no
// bot.
inline constexpr std::string_view kCarefulName = "careful";
inline constexpr Level kCareful = Level::of({0.9F, 0.1F, 4, 0});
// The same, with more of the ending exact.
inline constexpr Level kCarefulLongEndgame = Level::of({0.9F, 0.1F, 6, 0});

// From 0, which is random, to 1, which always plays exactly. Throws InputError beyond those.
Level level_at(double place);
// One of kLevels or kCareful.
std::optional<Level> level_named(std::string_view name);
// Whether the level plays moves exactly that the solver can't reach in this game.
bool needs_bot(const Level& level, const Game& game);

// Where a position is beyond the solver, the move of `bot` stands in for the exact one. `limits`
// hold for each move; at a limit the player takes the highest score. Throws InputError if it
// needs_bot() and has none.
PlayerFactory level_player(const Game& game, const Level& level, PlayerFactory bot = nullptr,
                           const SolverLimits& limits = {},
                           std::size_t memory_bytes = kDefaultSolverBytes);

}  // namespace boxilies
