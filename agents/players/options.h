#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "agents/search/settings.h"
#include "agents/solver/solver.h"
#include "env/base/run_threads.h"

namespace boxilies {

// As many as a search against the clock may make.
inline constexpr int kEndlessSimulations = 1 << 30;

// By their keys in kPlayerOptions.
using GivenOptions = std::map<std::string, double>;

struct PlayerOptions {
  int simulations = kDefaultSimulations;  // Of a bot; 0 is its bare network.
  std::optional<double> seconds;          // For each move.
  // It solves exactly with at most so many empty cells: as the user asked, or else as is usual for
  // this bot. See endgame_cells().
  std::optional<int> endgame;
  int usual_endgame = 0;
  float temperature = 0;  // Above 0, a bot's seed picks among its near-equal moves.
  int threads = 1;        // Of a bot, for one position. More need run_threads.
  RunThreads run_threads;
  // For all that it searches with. Unless it is given, the buffers of further threads come on top.
  std::size_t memory_bytes = kDefaultSearchBytes;

  // For each move, and for each player.
  SolverLimits solver_limits = {.seconds = kSolverSeconds};
  std::size_t most_solver_bytes = SIZE_MAX;  // Whatever `memory_bytes` allows.
  // The bot file or run folder that the levels consult on a board beyond the solver, if not
  // `master`.
  std::optional<std::string> bot;
  GivenOptions given;  // For this player, and not for all of a command's.

  // Gives one of kPlayerOptions a value in its range.
  void set(const std::string& key, double value);
  // The bare network is bare, unless the user asks for an ending.
  int endgame_cells() const { return endgame.value_or(simulations == 0 ? 0 : usual_endgame); }
  // For a solver that works alone, and for one beside a search.
  std::size_t solver_bytes() const { return std::min(most_solver_bytes, memory_bytes / 4 * 3); }
  std::size_t ending_bytes() const { return std::min(most_solver_bytes, memory_bytes / 8); }
};

// An option that users can give a player. Every front end and every export goes by this table.
struct PlayerOption {
  enum Type : std::uint8_t { kNumber, kWholeNumber, kCellsOrAuto };

  std::string_view key;
  Type type;
  Range range;
  void (*apply)(PlayerOptions& options, double value);
};

inline constexpr std::array kPlayerOptions = {
    PlayerOption{"simulations",
                 PlayerOption::kWholeNumber,
                 {0, kMaxSimulations},
                 [](PlayerOptions& to, double value) { to.simulations = static_cast<int>(value); }},
    PlayerOption{"seconds",
                 PlayerOption::kNumber,
                 {1e-9, 1e6},
                 [](PlayerOptions& to, double value) {
                   to.seconds = value;
                   if (!to.given.contains("simulations")) to.simulations = kEndlessSimulations;
                 }},
    PlayerOption{"endgame",
                 PlayerOption::kCellsOrAuto,
                 {0, kMaxCells},
                 [](PlayerOptions& to, double value) { to.endgame = static_cast<int>(value); }},
    PlayerOption{
        "temperature",
        PlayerOption::kNumber,
        {0, 100},
        [](PlayerOptions& to, double value) { to.temperature = static_cast<float>(value); }},
    PlayerOption{"threads",
                 PlayerOption::kWholeNumber,
                 {1, 1024},
                 [](PlayerOptions& to, double value) { to.threads = static_cast<int>(value); }},
    // In MB. WebAssembly has addresses of 32 bits.
    PlayerOption{"memory",
                 PlayerOption::kWholeNumber,
                 {1, sizeof(std::size_t) > 4 ? 1 << 20 : 1536},
                 [](PlayerOptions& to, double value) {
                   to.memory_bytes = static_cast<std::size_t>(value) << 20;
                 }},
};

inline const PlayerOption& player_option(std::string_view key) {
  return *std::ranges::find(kPlayerOptions, key, &PlayerOption::key);
}

inline void PlayerOptions::set(const std::string& key, double value) {
  given[key] = value;
  player_option(key).apply(*this, value);
}

}  // namespace boxilies
