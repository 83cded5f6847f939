#include "evaluate/grades/test_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "env/game/rules.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

constexpr int kCasesPerBatch = 64;
constexpr double kSecondsPerBatch = 1;  // Of the solver.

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

TestSet::TestSet(Games games, const std::vector<Line>& positions) : games_(std::move(games)) {
  std::map<std::uint64_t, int> numbers;
  for (const Line& position : positions) {
    const std::uint64_t key = position.game_or(games_.home()).key();
    cases_.push_back({position, numbers.try_emplace(key, numbers.size()).first->second});
  }
}

std::vector<int> TestSet::batch_starts() const {
  std::vector<int> starts = {0};
  double seconds = 0;
  for (int next = 1; const Case& last : cases_) {
    seconds += solving_seconds(last.position.game_or(games_.home()), last.position.state);
    if (next - starts.back() == kCasesPerBatch || seconds > kSecondsPerBatch ||
        next == std::ssize(cases_)) {
      starts.push_back(next);
      seconds = 0;
    }
    ++next;
  }
  return starts;
}

void TestSet::answer(const PlayerFactory& player, const ExecutionOptions& execution,
                     SolversOfThreads& solvers, std::vector<Answer>& answers) {
  PerThread<Player> players(execution, player);
  const std::vector<int> starts = batch_starts();
  run_tasks(execution, static_cast<int>(starts.size()) - 1, [&](int task, int thread) {
    const int first = starts[task];
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    for (int i = first; i < starts[task + 1]; ++i) {
      lines.push_back(cases_[i].position);
      seeds.push_back(derive_seed(execution.seed, i));
    }
    const std::vector<Choice> choices =
        checked_choices(games_.home(), players[thread], lines, seeds);
    for (int i = first; i < starts[task + 1]; ++i) {
      execution.check_cancelled();
      Solver& solver = solvers.of(thread, cases_[i].position.game_or(games_.home()));
      solver.limit({.check_cancelled = execution.check_cancelled});
      answers[i] = check(cases_[i], choices[i - first], solver);
    }
  });
}

TestResult TestSet::grade(const PlayerFactory& player, int mistakes,
                          const ExecutionOptions& execution, bool keeps_cut_short) {
  std::vector<Answer> answers(cases_.size());
  SolversOfThreads solvers(execution.threads);
  TestResult result;
  try {
    answer(player, execution, solvers, answers);
  } catch (const Cancelled&) {
    if (!keeps_cut_short) throw;
    std::erase_if(answers, [](const Answer& answer) { return answer.solved == nullptr; });
    result.is_cut_short = true;
    mistakes = 0;  // Their better moves would take more solving.
  }

  result.overall = metrics_of(answers);
  std::map<int, std::vector<Answer>> by_ply;
  for (const Answer& answer : answers) {
    by_ply[answer.solved->position.state.ply].push_back(answer);
    const Case& solved = *answer.solved;
    const int best = solved.best_margin.value_or(0);
    result.moves.push_back({solved.decisive ? std::optional(answer.margin > 0) : std::nullopt,
                            best - answer.margin, solved.game, solved.position,
                            static_cast<int>(&solved - cases_.data()), answer.choice, best});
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
                                       SolversOfThreads& solvers) const {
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
