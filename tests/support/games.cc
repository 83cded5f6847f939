#include "tests/support/games.h"

#include <algorithm>
#include <climits>

#include "env/game/line.h"
#include "env/game/rules.h"

namespace boxilies {

Game random_game(Random& random, int most_cells) {
  GameSpec spec;
  spec.columns = 1 + random.below(std::min(kMaxBoardSide, most_cells));
  spec.rows = 1 + random.below(std::min(kMaxBoardSide, most_cells / spec.columns));
  const int cells = spec.columns * spec.rows;
  const int open = random.below(cells);
  for (int cell = 0; cell < cells; ++cell) {
    if (cell != open && random.below(8) == 0) spec.holes |= bit(cell);
  }
  spec.rotation = static_cast<Rotation>(random.below(3));
  spec.scoring = static_cast<Scoring>(random.below(2));
  spec.stone_rule = StoneRule::kFree;
  // Few arrows make equal stones and symmetric ones likely.
  const int bound = random.below(4) == 0 ? kMaxArrows + 1 : 3;
  for (int seat = 0; seat < 2; ++seat) {
    spec.hands[seat].resize(placements_of(seat, cells - count(spec.holes)) + random.below(2));
    for (NamedStone& entry : spec.hands[seat]) {
      entry = {
          {random.below(bound), random.below(bound), random.below(bound), random.below(bound)}};
    }
  }
  if (random.below(4) == 0) spec.hands[1] = spec.hands[0];
  return Game(spec);
}

State random_position(const Game& game, int plies, Random& random) {
  return random_line(game, plies, random).state;
}

int minimax(const Game& game, const State& state) {
  if (state.is_over()) return margin(game, state);
  int best = INT_MIN;
  for (const Move move : legal_moves(game, state)) {
    best = std::max(best, -minimax(game, after(game, state, move)));
  }
  return best;
}

}  // namespace boxilies
