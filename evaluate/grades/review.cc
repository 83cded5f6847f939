#include "evaluate/grades/review.h"

#include <optional>

namespace boxilies {

std::vector<Review> review_game(const Game& game, const Line& line, const Weights& bot,
                                const AnalysisOptions& options, const ExecutionOptions& execution) {
  if (line.moves.empty()) throw InputError("there is no move to review");
  check_can_play(bot, game);
  const auto before = [&](int ply) { return start_of_line(game, line, ply).state; };
  std::vector<Review> reviews(line.moves.size());
  Solver solver(game, options.solver_bytes);
  int unsolved = static_cast<int>(line.moves.size());
  for (; unsolved > 0; --unsolved) {
    const int ply = unsolved - 1;
    const std::optional<Review> exact = exact_review(
        solver, before(ply), line.moves[ply], options.solver_seconds, execution.check_cancelled);
    if (!exact) break;
    reviews[ply] = *exact;
  }
  run_tasks(execution, unsolved, [&](int ply, int /*thread*/) {
    reviews[ply] = estimated_review(game, before(ply), line.moves[ply], bot);
  });
  return reviews;
}

}  // namespace boxilies
