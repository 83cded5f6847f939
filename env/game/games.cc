#include "env/game/games.h"

#include <algorithm>

namespace boxilies {

std::shared_ptr<const Game> Games::draw(Random& random) const {
  return is_one() ? home_ : std::make_shared<const Game>(draw_game(*distribution, random));
}

Game Games::largest() const { return is_one() ? home() : square_game(distribution->max_side); }

std::vector<GameSpec> Games::examples() const {
  if (is_one()) return {home().spec()};
  std::vector<GameSpec> games;
  for (const int usual : {3, 4, 6, 8}) {
    const int side = std::clamp(usual, distribution->min_side, distribution->max_side);
    if (games.empty() || games.back().columns != side) games.push_back(square_game(side).spec());
  }
  return games;
}

}  // namespace boxilies
