#pragma once

#include <map>
#include <optional>
#include <vector>

#include "evaluate/execution.h"
#include "evaluate/game_draws.h"
#include "evaluate/statistics/estimate.h"

namespace boxilies {

// How a player's moves compare with the truth. Over a set, the intervals count games.
struct Metrics {
  int positions = 0;
  int games = 0;  // That those are from.
  // Of the positions with both a winning and a losing move, the share where it picks a winning one.
  Estimate keeps_win;
  Estimate best_margin;  // The share of its moves that have the best margin.
  Estimate margin_lost;  // The mean of the best margin minus that of its move.
  // The mean distances of its Value from the truth. Without samples if it gives no values.
  Estimate value_error;
  Estimate margin_error;
};

struct Mistake {
  Line position;
  Move played;
  int played_margin = 0;
  Move best;
  int best_margin = 0;
};

// One move against the truth.
struct GradedMove {
  std::optional<bool> keeps_win;  // Absent unless there is both a winning and a losing move.
  int margin_lost = 0;
  int game = 0;  // Counted through the test set.
  Line position;
  int index = 0;  // Of the position in the test set.
  Choice choice;
  int best_margin = 0;
};

struct TestResult {
  Metrics overall;
  std::map<int, Metrics> by_ply;
  Breakdown<Metrics> breakdown;   // Only over a set.
  std::vector<Mistake> worst;     // Those that change the winner come first.
  std::vector<GradedMove> moves;  // One for each position that was graded.
  bool is_cut_short = false;      // By Cancelled.
};

// One player's metrics minus another's. Taken position by position, the intervals are far narrower
// than the players' own.
struct MetricsDifference {
  Estimate keeps_win;
  Estimate best_margin;
  Estimate margin_lost;
};

// For results from one TestSet.
MetricsDifference difference_of(const TestResult& player, const TestResult& other);

// Unfinished positions within the solver's reach, to grade any number of players on. It remembers
// what it has solved, so only the first grading is slow.
class TestSet {
 public:
  // It is quickest if those of one game stand together.
  TestSet(Games games, const std::vector<Line>& positions);

  // Lists at most `mistakes` of them. With `keeps_cut_short`, Cancelled ends the grading and not
  // the call.
  TestResult grade(const PlayerFactory& player, int mistakes, const ExecutionOptions& execution,
                   bool keeps_cut_short = false);

 private:
  struct Case {
    Line position;
    int game = 0;
    std::optional<int> best_margin;
    bool decisive = false;       // It has both a winning and a losing move.
    std::map<int, int> margins;  // By action, of the moves that players have tried.
  };
  struct Answer {
    const Case* solved = nullptr;
    Choice choice;
    int margin = 0;
  };

  std::vector<int> batch_starts() const;
  void answer(const PlayerFactory& player, const ExecutionOptions& execution,
              SolversOfThreads& solvers, std::vector<Answer>& answers);
  static Answer check(Case& solved, const Choice& choice, Solver& solver);
  static Metrics metrics_of(const std::vector<Answer>& answers);
  std::vector<Mistake> worst_of(std::vector<Answer> answers, int number,
                                SolversOfThreads& solvers) const;

  Games games_;
  std::vector<Case> cases_;
};

}  // namespace boxilies
