#pragma once

#include <memory>

#include "agents/network/bot.h"
#include "agents/player.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"

namespace boxilies {

// Seven cells, quick to solve many times over. The first player wins by 1.
inline Game small_game() { return parse_game("{board: [...,..x,..x], rotation: half}", "test"); }

// Deterministic, and bad.
inline PlayerFactory first_move_player(const Game& game) {
  class FirstMovePlayer final : public OneByOnePlayer {
   public:
    explicit FirstMovePlayer(const Game& played) : game_(played) {}
    bool is_deterministic() const override { return true; }

   private:
    Choice decide(const State& state, Random& /*random*/) override {
      return {legal_moves(game_, state).front()};
    }

    const Game& game_;
  };
  return [&game] { return std::make_unique<FirstMovePlayer>(game); };
}

inline PlayerFactory untrained_bot(const Game& game, int simulations) {
  return bot_player(initial_weights(game, {.width = 32, .layers = 1}, 1), game, simulations);
}

}  // namespace boxilies
