#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "agents/players/options.h"

namespace boxilies {

inline constexpr const char* kPlayerKinds =
    "master, random, greedy, rollout:N, alphabeta, perfect, a level, a bot file, a run folder or "
    "engine:COMMAND";

enum class PlayerKind : std::uint8_t {
  kRandom,
  kGreedy,
  kPerfect,
  kLevel,
  kRollout,
  kAlphaBeta,
  kProgram,
  kBot,
};

// A player as users write it, `name,key=value,...`, taken apart.
struct PlayerSpec {
  PlayerKind kind = PlayerKind::kBot;
  std::string name;  // Without the options. An engine's is its command.
  int budget = 0;    // The N of rollout:N and alphabeta:N.
  PlayerOptions options;
  bool has_simulations = false;  // Among its own options, and not only the command's.
};

// A path that exists wins over a name, and the player's own options over `shared`. Throws
// InputError.
PlayerSpec parse_player(const std::string& text, const PlayerOptions& shared = {});
// For a name that no user typed just now: whatever files lie about, it is no path.
PlayerSpec parse_built_in(const std::string& text, const PlayerOptions& shared = {});
// Applies `key=value,...`. Throws InputError.
void apply_options(PlayerSpec& spec, std::string_view options);

// Whether it is a bot, or a level that consults one in this game.
bool searches_with_bot(const PlayerSpec& spec, const Game& game);
// Throws InputError for an option that would have no effect in this game.
void check_options(const PlayerSpec& spec, const Game& game);

}  // namespace boxilies
