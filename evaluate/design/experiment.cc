#include "evaluate/design/experiment.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "evaluate/play_out.h"

namespace boxilies {

CancelCheck Deadline::check(const ExecutionOptions& execution) const {
  return [deadline = *this, check_cancelled = execution.check_cancelled] {
    check_cancelled();
    if (deadline.seconds_left() <= 0) throw SolverStopped();
  };
}

Experiment self_play_experiment(const Game& game, PlayerFactory player,
                                std::optional<Move> opening) {
  const auto run = [game, factory = std::move(player), opening](
                       int games, std::uint64_t seed, const CancelCheck& check_cancelled) {
    Random random(seed);
    std::vector<Line> lines(games);
    for (Line& line : lines) {
      line.state = game.start(random);
      if (!opening) continue;
      const Bits turns = game.turns_of(game.my_stone(line.state, opening->slot));
      extend(game, line,
             {opening->slot, nth_member(turns, random.below(count(turns))), opening->cell});
    }
    const std::unique_ptr<Player> both = factory();
    play_out(game, {both.get(), both.get()}, lines, random(), check_cancelled);
    std::vector<int> margins;
    for (const Line& line : lines) margins.push_back(margin_for(game, line.state, 0));
    return margins;
  };
  // A game costs its moves, times their choices, times the stones to look at.
  const double batch = 50 * std::pow(9.0 / game.length(), 4);
  return {run, static_cast<int>(std::clamp(batch, 1.0, 50.0))};
}

Experiment solved_deals_experiment(const Game& game, std::size_t solver_bytes) {
  return {
      [game, solver_bytes](int /*games*/, std::uint64_t seed, const CancelCheck& check_cancelled) {
        check_cancelled();
        Random random(seed);
        Solver solver(game, solver_bytes);
        solver.limit({.check_cancelled = check_cancelled});
        return std::vector{solver.margin(game.start(random))};
      }};
}

std::vector<Outcomes> run_experiments(std::span<const Experiment> experiments, int games,
                                      const Deadline& deadline, const ExecutionOptions& execution) {
  const int size = static_cast<int>(experiments.size());
  std::vector<Outcomes> outcomes(size);
  if (size == 0) return outcomes;
  const int rounds = (games - 1) / std::ranges::min(experiments, {}, &Experiment::batch).batch + 1;
  std::mutex mutex;
  try {
    run_tasks(execution, rounds * size, [&](int task, int /*thread*/) {
      const Experiment& experiment = experiments[task % size];
      const int batch = std::min(experiment.batch, games - task / size * experiment.batch);
      if (batch <= 0) return;
      const std::vector<int> margins =
          experiment.run(batch, derive_seed(execution.seed, task), deadline.check(execution));
      const std::lock_guard lock(mutex);
      for (const int margin : margins) outcomes[task % size].add(margin);
    });
  } catch (const SolverStopped&) {
    return outcomes;
  }
  return outcomes;
}

}  // namespace boxilies
