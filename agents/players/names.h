#pragma once

#include <optional>
#include <span>
#include <string>

#include "agents/player.h"
#include "agents/search/settings.h"
#include "agents/solver/solver.h"
#include "env/game/game.h"

// Players as users name them: `random`, `greedy`, `rollout:N`, `perfect`, a level, a bot file or a
// run folder. Everything here throws InputError.
namespace boxilies {

struct PlayerOptions {
  int simulations = kDefaultSimulations;  // Of a bot; 0 is its bare network.
  // Of `perfect` and the levels: for each move, and for each player.
  SolverLimits solver_limits = {.seconds = 30};
  std::size_t solver_bytes = kDefaultSolverBytes;
  // The bot file or run folder that the levels consult on a board beyond the solver.
  std::optional<std::string> bot;
};

// Whether `name` stands for a bot file or a run folder.
bool names_bot(const std::string& name);

PlayerFactory named_player(const std::string& name, const Game& game,
                           const PlayerOptions& options = {});

// `game` if it is given, else the first bot's own game, else the standard game.
Game game_for(const std::optional<std::string>& game, std::span<const std::string> players,
              const PlayerOptions& options = {});

}  // namespace boxilies
