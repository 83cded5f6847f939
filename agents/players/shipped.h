#pragma once

#include <cstdint>
#include <memory>

#include "agents/network/architecture.h"
#include "agents/players/analysis.h"
#include "agents/players/levels.h"
#include "agents/players/options.h"

namespace boxilies {

// A bot as it is exported.
struct ShippedBot {
  Weights weights;
  GameSpec game;          // The one that it starts with.
  PlayerOptions options;  // What a call doesn't say.

  AnalysisOptions analysis_options() const {
    return {.solver_bytes = std::min(AnalysisOptions().solver_bytes, options.solver_bytes())};
  }
};

// The bot of an export in one game. Each call says how it is to play. A player is kept for as long
// as it is asked for, so one with a clock goes on from its last search.
class ShippedPlayer {
 public:
  // `bot` must outlive it. Throws InputError if it can't play `game`.
  ShippedPlayer(const Weights& bot, Game game);

  const Game& game() const { return game_; }

  // For an unfinished line. Each ply draws other numbers from `seed`, so one may serve a whole
  // game.
  Choice choose(const Line& line, const PlayerOptions& options, std::uint64_t seed = 0);
  // Of the options, a level takes only the memory.
  Choice choose(const Line& line, const Level& level, const PlayerOptions& options,
                std::uint64_t seed);

 private:
  Choice ask(const Line& line, const Level* level, const PlayerOptions& options,
             std::uint64_t seed);

  const Weights* bot_;
  Game game_;
  std::unique_ptr<Player> player_;
  // Of that player.
  const Level* level_ = nullptr;
  PlayerOptions options_;
};

}  // namespace boxilies
