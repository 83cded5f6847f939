#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "env/game/distribution.h"

namespace boxilies {

// A set of games. One game is a set of one.
class Games {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a game goes wherever a set does.
  Games(const Game& game = Game()) : home_(std::make_shared<const Game>(game)) {}
  explicit Games(GameDistribution drawn) : Games() { distribution = drawn; }

  // The game of an episode. A set of one takes nothing from `random`.
  std::shared_ptr<const Game> draw(Random& random) const;
  bool is_one() const { return !distribution; }
  // What a bot of this set plays unless it is told: the one game, or else the standard one.
  const Game& home() const { return *home_; }
  // No other needs more memory.
  Game largest() const;
  // A few that stand for the set, from small to large.
  std::vector<GameSpec> examples() const;

  bool operator==(const Games& other) const {
    return home().spec() == other.home().spec() && distribution == other.distribution;
  }

  std::optional<GameDistribution> distribution;

 private:
  std::shared_ptr<const Game> home_;
};

}  // namespace boxilies
