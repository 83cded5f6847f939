#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "agents/evaluation/grade.h"
#include "agents/evaluation/ratings.h"
#include "agents/player_names.h"

namespace boxilies {

struct Comparison {
  Tournament tournament;     // Of the checkpoints in their order, then `random`.
  std::vector<Marks> marks;  // Of each checkpoint, all on the same positions from random play.
  int first_ply = 0;         // As in Grade.
  // Keeps the most wins, or where only the late game is graded, has the highest rating. Ties go to
  // the smaller mean margin lost, then to the later one.
  int best = 0;
};

// The kept checkpoints of a run folder, oldest first, named by their paths. Throws InputError.
std::vector<Entrant> checkpoints_of(const std::filesystem::path& run, const Game& game,
                                    const PlayerOptions& options = {});

Comparison compare_checkpoints(const Game& game, std::span<const Entrant> checkpoints,
                               int positions = GradeOptions().positions,
                               const MatchOptions& matches = {}, const Work& work = {});

}  // namespace boxilies
