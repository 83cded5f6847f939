#pragma once

#include <span>
#include <vector>

#include "agents/evaluation/grade.h"
#include "agents/evaluation/ratings.h"

namespace boxilies {

struct Comparison {
  Tournament tournament;         // Of the checkpoints in their order, then `random`.
  std::vector<Metrics> metrics;  // Of each checkpoint, all on the same positions from random play.
  int first_ply = 0;             // As in Grade.
  // Keeps the most wins, or where only the late game is graded, has the highest rating. Ties go to
  // the smaller mean margin lost, then to the later one.
  int best = 0;
};

Comparison compare_checkpoints(const Game& game, std::span<const Entrant> checkpoints,
                               int positions = GradeOptions().positions,
                               const MatchOptions& matches = {},
                               const ExecutionOptions& execution = {});

}  // namespace boxilies
