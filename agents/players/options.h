#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/search/settings.h"
#include "agents/solver/solver.h"
#include "env/base/run_threads.h"

namespace boxilies {

// As many as a search against the clock may make.
inline constexpr int kEndlessSimulations = 1 << 30;

// By their keys in player_options().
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

  // Gives one of player_options() a value in its range.
  void set(const std::string& key, double value);
  // With the search's settings that were given.
  SearchSettings searching(SearchSettings usual) const;
  // The bare network is bare, unless the user asks for an ending.
  int endgame_cells() const { return endgame.value_or(simulations == 0 ? 0 : usual_endgame); }
  // For a solver that works alone, and for one beside a search.
  std::size_t solver_bytes() const { return std::min(most_solver_bytes, memory_bytes / 4 * 3); }
  std::size_t ending_bytes() const { return std::min(most_solver_bytes, memory_bytes / 8); }
};

// An option that users can give a player. Every front end and every export goes by this table.
struct PlayerOption {
  enum Type : std::uint8_t { kNumber, kWholeNumber, kCellsOrAuto, kWord };

  // Then it is one of for_each_search_setting().
  bool is_of_search() const { return apply == nullptr; }

  std::string_view key;
  Type type;
  Range range;
  void (*apply)(PlayerOptions& options, double value) = nullptr;
  Words words;  // Each stands for its place.
};

const std::vector<PlayerOption>& player_options();
const PlayerOption& player_option(std::string_view key);

}  // namespace boxilies
