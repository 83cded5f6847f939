#include "evaluate/grades/grade.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "agents/players/baselines.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

// A ply whose positions take more effort than this, a millisecond or two, gets fewer of them.
constexpr double kMeanEffort = 2e5;
// Own games start with 0 to 3 random moves, or a deterministic player would have just one.
constexpr int kOwnOpenings = 4;
constexpr int kOwnGamesPerBatch = 50;

// Gathers different positions, each ply up to its share.
class PositionSampler {
 public:
  PositionSampler(const Game& game, int first_ply, int positions)
      : game_(game), room_(game.length()) {
    if (positions < 1) throw InputError("grading needs at least one position");
    per_ply_ = (positions - 1) / (game.length() - first_ply) + 1;
    for (int ply = first_ply; ply < game.length(); ++ply) {
      const int share = positions / (game.length() - ply);
      room_[ply] = share;
      positions -= share;
    }
  }

  int per_ply() const { return per_ply_; }
  bool wants(int ply) const { return room_[ply] > 0; }
  void offer(Line line) {
    const State& state = line.state;
    if (!seen_.emplace(reinterpret_cast<const char*>(&state), game_.state_bytes()).second) return;
    room_[state.ply] -= std::max(1.0, solving_effort(game_, state) / kMeanEffort);
    lines_.push_back(std::move(line));
  }
  std::vector<Line> take() { return std::move(lines_); }

 private:
  const Game& game_;
  int per_ply_ = 0;
  std::vector<double> room_;
  std::set<std::string> seen_;
  std::vector<Line> lines_;
};

std::vector<Line> own_positions(const Game& game, const PlayerFactory& player, int first_ply,
                                int positions, const ExecutionOptions& execution) {
  PositionSampler sampler(game, first_ply, positions);
  const int size = sampler.per_ply();
  const int openings = std::min(kOwnOpenings, game.length());
  Random random(derive_seed(execution.seed, size));
  std::vector<Line> games(size);
  for (int i = 0; i < size; ++i) games[i] = random_line(game, i % openings, random);

  PerThread<Player> players(execution, player);
  run_tasks(execution, (size - 1) / kOwnGamesPerBatch + 1, [&](int task, int thread) {
    const int first = task * kOwnGamesPerBatch;
    play_out(game, {&players[thread], &players[thread]},
             std::span(games).subspan(first, std::min(kOwnGamesPerBatch, size - first)),
             derive_seed(execution.seed, task), execution.check_cancelled);
  });
  for (int i = 0; i < size; ++i) {
    execution.check_cancelled();
    for (int ply = i % openings; ply < game.length(); ++ply) {
      if (sampler.wants(ply)) sampler.offer(start_of_line(game, games[i], ply));
    }
  }
  return sampler.take();
}

}  // namespace

std::vector<Line> random_positions(const Game& game, int first_ply, int positions,
                                   const ExecutionOptions& execution) {
  PositionSampler sampler(game, first_ply, positions);
  Random random(execution.seed);
  // Each comes from a game of its own, so that they are independent.
  for (int round = 0; round < sampler.per_ply(); ++round) {
    execution.check_cancelled();
    for (int ply = 0; ply < game.length(); ++ply) {
      if (sampler.wants(ply)) sampler.offer(random_line(game, ply, random));
    }
  }
  return sampler.take();
}

Grade grade_player(const Game& game, const PlayerFactory& player, const GradeOptions& options,
                   const ExecutionOptions& execution) {
  Grade grade = {.first_ply = first_solvable_ply(game)};
  grade.random_play =
      TestSet(game, random_positions(game, grade.first_ply, options.positions, execution))
          .grade(player, options.mistakes, execution);
  try {
    grade.own_games =
        TestSet(game, own_positions(game, player, grade.first_ply, options.positions, execution))
            .grade(player, options.mistakes, execution);
  } catch (const SolverStopped&) {
    if (grade.first_ply == 0) throw;
  }
  return grade;
}

JointGrade grade_together(const Game& game, std::span<const Entrant> players, int positions,
                          const ExecutionOptions& execution) {
  JointGrade grade = {.first_ply = first_solvable_ply(game)};
  TestSet test_set(game, random_positions(game, grade.first_ply, positions, execution));
  for (const auto& [name, factory] : players) {
    grade.names.push_back(name);
    grade.results.push_back(test_set.grade(factory, 0, execution));
  }
  return grade;
}

Comparison compare_checkpoints(const Game& game, std::span<const Entrant> checkpoints,
                               int positions, const MatchOptions& matches,
                               const ExecutionOptions& execution) {
  const JointGrade grade = grade_together(game, checkpoints, positions, execution);
  Comparison result = {.first_ply = grade.first_ply};
  std::vector<Entrant> entrants(checkpoints.begin(), checkpoints.end());
  entrants.push_back({"random", random_player(game)});
  Tournament& tournament = result.tournament = play_tournament(game, entrants, matches, execution);
  // They all but sweep `random`, which says next to nothing of their differences.
  const int rated = static_cast<int>(checkpoints.size());
  std::vector<Pairing> among_them = tournament.pairings;
  std::erase_if(among_them, [&](const Pairing& pairing) { return pairing.opponent == rated; });
  const int games = tournament.elo[rated - 1].samples;
  tournament.anchor = rated - 1;
  tournament.elo = fit_elo(rated, among_them, tournament.anchor);
  tournament.elo.back().samples = games;

  const auto merit = [&](int index) {
    const Metrics& metrics = result.metrics[index];
    return std::pair(
        result.first_ply == 0 ? metrics.keeps_win.value : result.tournament.elo[index].value,
        -metrics.margin_lost.value);
  };
  for (int index = 0; index < std::ssize(checkpoints); ++index) {
    result.metrics.push_back(grade.results[index].overall);
    if (merit(index) >= merit(result.best)) result.best = index;
  }
  return result;
}

}  // namespace boxilies
