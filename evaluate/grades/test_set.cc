#include "evaluate/grades/test_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "env/game/rules.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

constexpr int kCasesPerBatch = 64;

bool has_losing_move(Solver& solver, const State& state) {
  return std::ranges::any_of(legal_moves(solver.game(), state), [&](Move move) {
    return solver.reaches(after(solver.game(), state, move), 1);
  });
}

// No mean distance is below zero. A strong player is seldom off, and then by about 2: a capture, or
// a win taken for a loss.
Estimate mean_distance(const Tally& distances) {
  Estimate mean = distances.stepped_mean(2);
  mean.low = std::max(0.0, mean.low);
  return mean;
}

}  // namespace

MetricsDifference difference_of(const TestResult& player, const TestResult& other) {
  const auto minus = [](bool a, bool b) { return static_cast<int>(a) - static_cast<int>(b); };
  Tally keeps_win;
  Tally best_margin;
  Tally margin_lost;
  for (std::size_t i = 0; i < player.moves.size(); ++i) {
    const GradedMove& a = player.moves[i];
    const GradedMove& b = other.moves[i];
    if (a.keeps_win && b.keeps_win) keeps_win.add(minus(*a.keeps_win, *b.keeps_win), a.game);
    best_margin.add(minus(a.margin_lost == 0, b.margin_lost == 0), a.game);
    margin_lost.add(a.margin_lost - b.margin_lost, a.game);
  }
  return {keeps_win.stepped_mean(1), best_margin.stepped_mean(1), margin_lost.stepped_mean(2)};
}

// Each thread has one, for the game at hand. They share the memory of one.
class TestSet::Solvers {
 public:
  explicit Solvers(int threads) : solvers_(threads) {}

  Solver& of(int thread, const Game& game) {
    std::optional<Solver>& solver = solvers_[thread];
    if (!solver || solver->game().key() != game.key())
      solver.emplace(game, kDefaultSolverBytes / solvers_.size());
    return *solver;
  }

 private:
  std::vector<std::optional<Solver>> solvers_;
};

TestSet::TestSet(Games games, const std::vector<Line>& positions) : games_(std::move(games)) {
  for (int game = 0; const Line& position : positions) {
    if (!cases_.empty() && position.game != cases_.back().position.game) ++game;
    cases_.push_back({position, game});
  }
}

TestResult TestSet::grade(const PlayerFactory& player, int mistakes,
                          const ExecutionOptions& execution) {
  const int size = static_cast<int>(cases_.size());
  std::vector<Answer> answers(size);
  PerThread<Player> players(execution, player);
  Solvers solvers(execution.threads);
  run_tasks(execution, (size + kCasesPerBatch - 1) / kCasesPerBatch, [&](int task, int thread) {
    const int first = task * kCasesPerBatch;
    const int end = std::min(size, first + kCasesPerBatch);
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    for (int i = first; i < end; ++i) {
      lines.push_back(cases_[i].position);
      seeds.push_back(derive_seed(execution.seed, i));
    }
    const std::vector<Choice> choices =
        checked_choices(games_.home(), players[thread], lines, seeds);
    for (int i = first; i < end; ++i) {
      execution.check_cancelled();
      answers[i] = check(cases_[i], choices[i - first],
                         solvers.of(thread, cases_[i].position.game_or(games_.home())));
    }
  });

  TestResult result = {.overall = metrics_of(answers)};
  std::map<int, std::vector<Answer>> by_ply;
  for (const Answer& answer : answers) {
    by_ply[answer.solved->position.state.ply].push_back(answer);
    result.moves.push_back(
        {answer.solved->decisive ? std::optional(answer.margin > 0) : std::nullopt,
         answer.solved->best_margin.value_or(0) - answer.margin, answer.solved->game});
  }
  for (const auto& [ply, group] : by_ply) result.by_ply[ply] = metrics_of(group);
  if (!games_.is_one()) {
    const auto class_of = [](const Answer& answer) {
      return GameClass(*answer.solved->position.game);
    };
    result.breakdown = break_down(answers, class_of, metrics_of);
  }
  result.worst = worst_of(std::move(answers), mistakes, solvers);
  return result;
}

TestSet::Answer TestSet::check(Case& solved, const Choice& choice, Solver& solver) {
  const State& state = solved.position.state;
  if (!solved.best_margin) {
    const int best = solver.margin(state);
    solved.decisive = best > 0 && has_losing_move(solver, state);
    solved.best_margin = best;
  }
  const int action = solver.game().action_of(choice.move);
  if (!solved.margins.contains(action)) {
    const State next = after(solver.game(), state, choice.move);
    int reply = -*solved.best_margin;
    while (solver.reaches(next, reply + 2)) reply += 2;
    solved.margins[action] = -reply;
  }
  return {&solved, choice, solved.margins[action]};
}

Metrics TestSet::metrics_of(const std::vector<Answer>& answers) {
  Tally keeps_win;
  Tally best_margin;
  Tally margin_lost;
  Tally value_error;
  Tally margin_error;
  for (const auto& [solved, choice, margin] : answers) {
    const int best = solved->best_margin.value_or(0);
    const int game = solved->game;
    if (solved->decisive) keeps_win.add(margin > 0 ? 1 : 0, game);
    best_margin.add(margin == best ? 1 : 0, game);
    margin_lost.add(best - margin, game);
    if (!choice.value) continue;
    value_error.add(std::abs(choice.value->outcome - Value::exact(best).outcome), game);
    margin_error.add(std::abs(choice.value->margin - Value::exact(best).margin), game);
  }
  return {static_cast<int>(answers.size()),
          best_margin.clusters(),
          keeps_win.share(),
          best_margin.share(),
          mean_distance(margin_lost),
          mean_distance(value_error),
          mean_distance(margin_error)};
}

std::vector<Mistake> TestSet::worst_of(std::vector<Answer> answers, int number,
                                       Solvers& solvers) const {
  const auto regret = [](const Answer& answer) {
    const int best = answer.solved->best_margin.value_or(0);
    return std::pair(sign(best) - sign(answer.margin), best - answer.margin);
  };
  std::ranges::stable_sort(answers, std::greater(), regret);
  std::vector<Mistake> worst;
  for (const Answer& answer : answers) {
    if (std::ssize(worst) >= number || regret(answer).second == 0) break;
    const Line& position = answer.solved->position;
    const int best = answer.margin + regret(answer).second;
    const Game& game = position.game_or(games_.home());
    const Move better =
        solvers.of(0, game).first_reaching(position.state, legal_moves(game, position.state), best);
    worst.push_back({position, answer.choice.move, answer.margin, better, best});
  }
  return worst;
}

}  // namespace boxilies
