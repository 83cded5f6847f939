#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "agents/player.h"
#include "agents/players/bot.h"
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
    Choice decide(const Line& line, Random& /*random*/) override {
      const State& state = line.state;
      return {legal_moves(game_, state).front()};
    }

    const Game& game_;
  };
  return [&game] { return std::make_unique<FirstMovePlayer>(game); };
}

// Its move follows from the order of all the moves so far, which it checks.
inline PlayerFactory historian(const Game& game) {
  class Historian final : public OneByOnePlayer {
   public:
    explicit Historian(const Game& played) : game_(played) {}
    bool is_deterministic() const override { return true; }

   private:
    Choice decide(const Line& line, Random& /*random*/) override {
      EXPECT_TRUE(line.first_ply() == 0 &&
                  start_of_line(game_, line, line.state.ply).state == line.state);
      std::uint64_t seed = 0;
      for (const Move move : line.moves) seed = derive_seed(seed, game_.action_of(move));
      Random random(seed);
      return {random_move(game_, line.state, random)};
    }
    const Game& game_;
  };
  return [&game] { return std::make_unique<Historian>(game); };
}

inline PlayerFactory untrained_bot(const Game& game, int simulations) {
  return bot_player(initial_weights(game, {.width = 32, .layers = 1}, 1), game, {simulations});
}

}  // namespace boxilies
