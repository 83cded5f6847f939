#include "agents/evaluation/test_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/evaluation/games.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

constexpr int kQuestionsPerBatch = 64;

bool has_losing_move(Solver& solver, const State& state) {
  return std::ranges::any_of(legal_moves(solver.game(), state), [&](Move move) {
    return solver.reaches(after(solver.game(), state, move), 1);
  });
}

// No mean distance is below zero.
Estimate mean_distance(const Tally& distances) {
  Estimate mean = distances.mean();
  mean.low = std::max(0.0, mean.low);
  return mean;
}

}  // namespace

Exam::Exam(Game game, const std::vector<Line>& positions) : game_(std::move(game)) {
  for (const Line& position : positions) questions_.push_back({position});
}

ExamResult Exam::grade(const PlayerFactory& player, int mistakes, const Work& work) {
  const int size = static_cast<int>(questions_.size());
  std::vector<Answer> answers(size);
  PerThread<Player> players(work, player);
  PerThread<Solver> solvers = solvers_for(game_, work);
  run_tasks(work, (size + kQuestionsPerBatch - 1) / kQuestionsPerBatch, [&](int task, int thread) {
    const int first = task * kQuestionsPerBatch;
    const int end = std::min(size, first + kQuestionsPerBatch);
    std::vector<State> states;
    std::vector<std::uint64_t> seeds;
    for (int i = first; i < end; ++i) {
      states.push_back(questions_[i].position.state);
      seeds.push_back(derive_seed(work.seed, i));
    }
    const std::vector<Choice> choices = checked_choices(game_, players[thread], states, seeds);
    for (int i = first; i < end; ++i) {
      work.poll_on(thread);
      answers[i] = check(questions_[i], choices[i - first], solvers[thread]);
    }
  });

  ExamResult result = {.overall = marks_of(answers)};
  std::map<int, std::vector<Answer>> by_ply;
  for (const Answer& answer : answers) {
    by_ply[answer.question->position.state.ply].push_back(answer);
  }
  for (const auto& [ply, group] : by_ply) result.by_ply[ply] = marks_of(group);
  result.worst = worst_of(std::move(answers), mistakes, solvers[0]);
  return result;
}

Exam::Answer Exam::check(Question& question, const Choice& choice, Solver& solver) const {
  const State& state = question.position.state;
  if (!question.best_margin) {
    const int best = solver.margin(state);
    question.decisive = best > 0 && has_losing_move(solver, state);
    question.best_margin = best;
  }
  const int action = game_.action_of(choice.move);
  if (!question.margins.contains(action)) {
    const State next = after(game_, state, choice.move);
    int reply = -*question.best_margin;
    while (solver.reaches(next, reply + 2)) reply += 2;
    question.margins[action] = -reply;
  }
  return {&question, choice, question.margins[action]};
}

Marks Exam::marks_of(const std::vector<Answer>& answers) {
  Tally keeps_win;
  Tally best_margin;
  Tally margin_lost;
  Tally value_error;
  Tally margin_error;
  for (const auto& [question, choice, margin] : answers) {
    const int best = question->best_margin.value_or(0);
    if (question->decisive) keeps_win.add(margin > 0 ? 1 : 0);
    best_margin.add(margin == best ? 1 : 0);
    margin_lost.add(best - margin);
    if (!choice.value) continue;
    value_error.add(std::abs(choice.value->outcome - Value::exact(best).outcome));
    margin_error.add(std::abs(choice.value->margin - Value::exact(best).margin));
  }
  return {
      static_cast<int>(answers.size()), keeps_win.share(),          best_margin.share(),
      mean_distance(margin_lost),       mean_distance(value_error), mean_distance(margin_error)};
}

std::vector<Mistake> Exam::worst_of(std::vector<Answer> answers, int number, Solver& solver) const {
  const auto harm = [](const Answer& answer) {
    const int best = answer.question->best_margin.value_or(0);
    return std::pair(sign(best) - sign(answer.margin), best - answer.margin);
  };
  std::ranges::stable_sort(answers, std::greater(), harm);
  std::vector<Mistake> worst;
  for (const Answer& answer : answers) {
    if (std::ssize(worst) >= number || harm(answer).second == 0) break;
    const Line& position = answer.question->position;
    const int best = answer.margin + harm(answer).second;
    // The first best move, as the solver's own pick depends on what it has solved before.
    const std::vector<Move> moves = legal_moves(game_, position.state);
    const Move better = *std::ranges::find_if(moves, [&](Move move) {
      return !solver.reaches(after(game_, position.state, move), 1 - best);
    });
    worst.push_back({position, answer.choice.move, answer.margin, better, best});
  }
  return worst;
}

}  // namespace boxilies
