#include <nlohmann/json.hpp>

#include "agents/evaluation/json.h"
#include "agents/solver/solver.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

// The margin, a best action, and the margin of each action.
using Solved = std::tuple<int, std::optional<int>, std::map<int, int>>;

Solved solve_position(const Position& position, bool all_moves, double seconds) {
  const Game& game = *position.game;
  Solver solver(game);
  solver.limit({.seconds = seconds, .check_cancelled = check_interrupt});
  const Solution solution =
      all_moves ? solver.solve_all(position.state) : solver.solve(position.state);
  const auto exact = [](Bounds bounds) {
    if (!bounds.is_exact()) throw SolverStopped();
    return bounds.lower;
  };
  std::map<int, int> margins;
  for (const SolvedMove& move : solution.moves) {
    margins[game.action_of(move.move)] = exact(move.margin);
  }
  std::optional<int> best;
  if (solution.best) best = game.action_of(*solution.best);
  return {exact(solution.margin), best, margins};
}

std::string grade(const PlayerHandle& player, int positions, std::uint64_t seed, int threads) {
  const Grade result = grade_player(*player.game, player.make, {.positions = positions},
                                    {seed, threads, check_interrupt});
  return json_of(*player.game, result).dump();
}

std::string match(const PlayerHandle& player, const PlayerHandle& opponent, int games,
                  std::uint64_t seed, int threads) {
  const Match result = play_match(*player.game, player.make, opponent.make, {.games = games},
                                  {seed, threads, check_interrupt});
  return json_of(result).dump();
}

}  // namespace

void bind_judging(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> released;
  module.def("solve", solve_position, released);
  module.def("grade", grade, released);
  module.def("match", match, released);
}

}  // namespace boxilies::python
