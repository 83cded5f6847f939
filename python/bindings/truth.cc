#include <fmt/format.h>

#include <cmath>
#include <map>

#include "env/system/memory.h"
#include "env/vector/observation.h"
#include "evaluate/suite/maker.h"
#include "evaluate/truth/solutions.h"
#include "evaluate/truth/solved_positions.h"
#include "python/bindings/bindings.h"
#include "python/bindings/long_work.h"

namespace boxilies::python {
namespace {

// The bounds of the margin, a best action, and the margin of each action that was proved.
using Solved = std::tuple<std::pair<int, int>, std::optional<int>, std::map<int, int>>;

Solved solved_of(const Game& game, const Solution& solution) {
  std::map<int, int> margins;
  for (const auto& [move, margin] : solution.moves) {
    if (margin.is_exact()) margins[game.action_of(move)] = margin.lower;
  }
  std::optional<int> best;
  if (solution.best && solution.margin.is_exact()) best = game.action_of(*solution.best);
  return {{solution.margin.lower, solution.margin.upper}, best, margins};
}

std::pair<std::vector<Solved>, bool> solve_positions(const std::vector<Position>& positions,
                                                     bool all_moves, double seconds, int threads,
                                                     const py::object& progress) {
  LongWork work({0, threads}, progress);
  const WithoutGil released;
  const std::vector<Line> lines(positions.begin(), positions.end());
  const std::vector<Solution> solutions =
      solve_lines(lines, {all_moves, seconds}, work.execution());
  std::vector<Solved> solved;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    solved.push_back(solved_of(*lines[i].game, solutions[i]));
  }
  return {solved, work.was_interrupted()};
}

void check_reach(const std::vector<Position>& positions) {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    check_within_reach(*positions[i].game, positions[i].state, fmt::format("state {}", i));
  }
}

// The states, their observations and masks, their actions' margins, and whether Ctrl-C came.
py::tuple solved_positions(const GamesArgument& given, int count, int empty, double seconds,
                           Execution execution, const py::object& progress) {
  const Games games = games_of(given);
  const Frame& frame = games.frame();
  const std::size_t actions = frame.action_count();
  // A Game and a Solution for each may come on top.
  const std::size_t row_bytes = ObservationLayout(frame).size + 8 * actions + sizeof(Game);
  check_room(1.0 * count * static_cast<double>(row_bytes), fmt::format("{} positions", count));

  LongWork work(execution, progress);
  std::vector<Line> lines;
  std::vector<Solution> solutions;
  {
    const WithoutGil released;
    lines = positions_to_solve(games, count, empty, execution_of(execution));
    solutions = solve_lines(lines, {true, seconds}, work.execution());
  }
  std::vector<Line> whole;
  std::vector<float> margins;
  py::list states;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto is_exact = [](const SolvedMove& each) { return each.margin.is_exact(); };
    if (solutions[i].moves.empty() || !std::ranges::all_of(solutions[i].moves, is_exact)) continue;
    margins.resize(margins.size() + actions, NAN);
    for (const auto& [move, margin] : solutions[i].moves) {
      margins[whole.size() * actions + frame.action_of(*lines[i].game, move)] =
          static_cast<float>(margin.lower);
    }
    states.append(Position(lines[i], lines[i].game));
    whole.push_back(std::move(lines[i]));
  }
  return py::make_tuple(states, observe(frame, whole),
                        array_of<float>(margins, {std::ssize(whole), frame.action_count()}),
                        work.was_interrupted());
}

std::string made_suite(int games, Execution execution, const py::object& progress) {
  LongWork work(execution, progress);
  const WithoutGil released;
  ExecutionOptions options = work.execution();
  options.check_cancelled = check_interrupt;
  return suite_text(make_suite(games, options));
}

}  // namespace

void bind_truth(py::module_& module) {
  module.def("solve", solve_positions);
  module.def("check_reach", check_reach);
  module.def("solved_positions", solved_positions);
  module.def("make_suite", made_suite);
}

}  // namespace boxilies::python
