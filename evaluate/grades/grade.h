#pragma once

#include <optional>
#include <span>
#include <vector>

#include "evaluate/grades/test_set.h"
#include "evaluate/matches/ratings.h"

namespace boxilies {

struct GradeOptions {
  // From each source, spread over the plies. There are fewer where they repeat or are slow to
  // solve.
  int positions = 4000;
  int mistakes = 3;  // How many of the worst to list.
};

struct Grade {
  int first_ply = 0;  // As in Positions.
  TestResult random_play;
  // Absent if the player can't play the early game: `perfect` on a large board.
  std::optional<TestResult> own_games;
};

Grade grade_player(const Games& games, const PlayerFactory& player,
                   const GradeOptions& options = {}, const ExecutionOptions& execution = {});

// On the user's positions, each with its game. Throws InputError at once for one that is beyond the
// solver. Cancelled ends the grading, and not the call.
TestResult grade_on(const Games& games, const std::vector<Line>& positions,
                    const PlayerFactory& player, int mistakes, const ExecutionOptions& execution);

// Several players on the same positions from random play.
struct JointGrade {
  std::vector<std::string> names;
  std::vector<TestResult> results;
  int first_ply = 0;  // As in Grade.
};

JointGrade grade_together(const Games& games, std::span<const Entrant> players, int positions,
                          const ExecutionOptions& execution = {});

struct Comparison {
  // Of the checkpoints in their order, then `random`. Only the checkpoints are rated, with the
  // newest at 0.
  Tournament tournament;
  std::vector<Metrics> metrics;  // Of each checkpoint, all on the same positions from random play.
  int first_ply = 0;             // As in Grade.
  // Keeps the most wins, or where only the late game is graded, has the highest rating. Ties go to
  // the smaller mean margin lost, then to the later one.
  int best = 0;
};

Comparison compare_checkpoints(const Games& games, std::span<const Entrant> checkpoints,
                               int positions = GradeOptions().positions,
                               const MatchOptions& matches = {},
                               const ExecutionOptions& execution = {});

}  // namespace boxilies
