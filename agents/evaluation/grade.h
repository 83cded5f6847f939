#pragma once

#include <optional>
#include <vector>

#include "agents/evaluation/test_set.h"

namespace boxilies {

struct GradeOptions {
  // From each source, spread over the plies. There are fewer where they repeat or are slow to
  // solve.
  int positions = 4000;
  int mistakes = 3;  // How many of the worst to list.
};

struct Grade {
  int first_ply = 0;  // Above 0 on a board beyond the solver: only the late game is graded.
  TestResult random_play;
  // Absent if the player can't play the early game: `perfect` on a large board.
  std::optional<TestResult> own_games;
};

Grade grade_player(const Game& game, const PlayerFactory& player, const GradeOptions& options = {},
                   const ExecutionOptions& execution = {});

// At most about `positions` different ones that random play reaches, from `first_ply` on.
std::vector<Line> random_positions(const Game& game, int first_ply, int positions,
                                   const ExecutionOptions& execution);

}  // namespace boxilies
