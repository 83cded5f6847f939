#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "agents/network/prediction.h"
#include "agents/player.h"
#include "agents/players/analysis.h"
#include "agents/players/levels.h"
#include "agents/players/options.h"
#include "env/base/error.h"
#include "env/game/position_text.h"

namespace boxilies {

// A bot as it is exported.
struct ShippedBot {
  Weights weights;
  GameSpec game;          // The one that it starts with.
  PlayerOptions options;  // What a call doesn't say. An export stores those that were given.
};

class GameOver : public InputError {
 public:
  GameOver() : InputError("the game is over: no move is left to make") {}
};

// A game in progress. Every front end that plays one only translates to this. A call that is
// refused throws InputError, and changes nothing.
class Engine {
 public:
  // `bot` gives the estimates, and must outlive it.
  Engine(Game game, const Weights& bot, const AnalysisOptions& analysis = {});
  // It thinks within the export's memory. `check_cancelled` can end its own players' searches and
  // its hints.
  Engine(Game game, const ShippedBot& bot, CancelCheck check_cancelled = never_cancelled);

  const Game& game() const { return game_; }
  const Line& line() const { return line_; }
  const State& state() const { return line_.state; }

  void set_position(std::string_view text, const DealOptions& deal = {});
  // Exactly one move, which is legal here.
  Move parse_move(std::string_view text) const;
  // Of a legal move. Returns the captured cells.
  Bits play(Move move);
  void undo();

  // Who chooses from now on. At first it is the bot, with the usual options.
  void set_player(PlayerFactory player);
  // The engine's own bot, or a level that consults it. While the given options stay the same, so
  // does the player, and one with a clock goes on from its last search.
  void set_player(PlayerOptions options, std::optional<Level> level = {});
  // It doesn't play the move. Each ply draws other numbers from `seed`, so one may serve a whole
  // game.
  Choice choose(std::uint64_t seed = 0);

  // `seconds` are for the solver, in place of the usual ones.
  Analysis hints(std::optional<double> seconds = {}) const;
  // Of the last move.
  Review review() const;
  // The bare network's view.
  Prediction predict() const;

 private:
  void require_unfinished() const;
  Line before_last_move() const;

  Game game_;
  Line line_;
  const Weights* bot_;
  AnalysisOptions analysis_;

  PlayerFactory make_player_;
  std::unique_ptr<Player> player_;
  // What the player was made from, if it is the engine's own.
  std::optional<std::pair<GivenOptions, std::optional<Level>>> own_player_;
};

}  // namespace boxilies
