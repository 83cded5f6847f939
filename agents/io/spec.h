#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "agents/player.h"
#include "agents/players/levels.h"
#include "agents/players/options.h"

namespace boxilies {

inline constexpr const char* kPlayerKinds =
    "master, random, greedy, rollout:N, alphabeta, perfect, easy, medium, hard, level:0 to "
    "level:1, a bot file, a run folder or engine:COMMAND";

enum class PlayerKind : std::uint8_t { kBaseline, kLevel, kProgram, kBot };

struct PlayerSpec;

// A player that needs no network.
struct PlayerType {
  std::string name;
  Words options;  // Those that it takes.
  PlayerFactory (*make)(const PlayerSpec& spec, const Game& game);
  // The N of name:N. Without a usual one it must be given.
  int most_budget = 0;
  int usual_budget = 0;
};

// A player as users write it, `name,key=value,...`, taken apart.
struct PlayerSpec {
  PlayerKind kind = PlayerKind::kBot;
  std::string name;  // Without the options. An outside program's is its command.
  int budget = 0;
  Level level;
  PlayerOptions options;
  const PlayerType* type = nullptr;  // Unless it is a bot or a level.
  std::string model;                 // FILE.py:NAME, for a bot that is a user's model.

  // Then its moves may depend on anything, and only the user may name it.
  bool runs_code() const { return kind == PlayerKind::kProgram || !model.empty(); }
};

// A baseline, a level or `master`, whatever files lie about. Its own options win over `shared`.
// Throws InputError.
PlayerSpec parse_built_in(const std::string& text, const PlayerOptions& shared = {});

inline constexpr const char* kModelOption = "model";
// But for that one.
Words player_option_keys();
// Whether the text begins as `key=`, with the key of any option.
bool is_player_option(std::string_view text);
// Applies `key=value,...`. Throws InputError.
void apply_options(PlayerSpec& spec, std::string_view options);
// As apply_options() reads them.
std::string format_options(const GivenOptions& options);

// Whether it is a bot, or a level that consults one in this game.
bool searches_with_bot(const PlayerSpec& spec, const Game& game);
// Throws InputError for an option that would have no effect in this game.
void check_options(const PlayerSpec& spec, const Game& game);

}  // namespace boxilies
