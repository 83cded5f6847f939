#include "evaluate/truth/solved_positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "evaluate/game_draws.h"
#include "evaluate/truth/solutions.h"

namespace boxilies {
namespace {

// So many draws in a row that bring nothing new end the search.
constexpr int kMostMisses = 10'000;
// The slowest of the first so many positions must be within reach.
constexpr int kTrialPositions = 64;

// It is the depth that is asked for, so the error names the deepest at which all trials are in
// reach.
void check_depth(std::span<const Line> trials, int empty) {
  Random random;
  int deepest = empty;
  for (Line line : trials) {
    const Game& game = *line.game;
    while (count(line.state.empty) > deepest ||
           solving_seconds(game, line.state) > kSolverSeconds) {
      play(game, line.state, random_move(game, line.state, random));
    }
    deepest = count(line.state.empty);
  }
  if (deepest < empty) refuse_as_beyond_solver(empty, deepest);
}

}  // namespace

std::vector<Line> positions_to_solve(const Games& games, int count, int empty,
                                     const ExecutionOptions& execution) {
  GameDraws draws(games);
  Random random(execution.seed);
  std::unordered_set<std::uint64_t> seen;
  std::vector<Line> lines;
  for (int misses = 0; std::ssize(lines) < count && misses < kMostMisses; ++misses) {
    execution.check_cancelled();
    const std::shared_ptr<const Game> game = games.size() ? draws.draw(random) : games.draw(random);
    if (game->length() < empty) continue;
    Line line = random_line(*game, game->length() - empty, random);
    if (!seen.insert(derive_seed(game->key(), position_key(*game, line.state))).second) continue;
    line.game = game;
    lines.push_back(std::move(line));
    misses = 0;
    if (lines.size() == kTrialPositions) check_depth(lines, empty);
  }
  if (lines.empty()) {
    throw InputError(fmt::format("no game has {} empty cells: the largest has {}", empty,
                                 games.largest().length()));
  }
  if (lines.size() < kTrialPositions) check_depth(lines, empty);
  return lines;
}

}  // namespace boxilies
