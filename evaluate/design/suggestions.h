#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "evaluate/design/experiment.h"

namespace boxilies {

struct SuggestOptions {
  double seconds = 60;
  std::size_t solver_bytes = kDefaultSolverBytes;
  int tries = 100;  // Designs to look at, time allowing.
  int keep = 3;
  int games = 4000;      // Behind each figure that is reported, time allowing.
  bool holes = false;    // Whether holes may be made, moved and filled.
  bool unequal = false;  // Whether players with the same stones may get different ones.
};

// One design is more even than another if its margin is nearer 0, or as near with the score of
// careful play nearer 50%.
struct MeasuredDesign {
  GameSpec spec;
  std::optional<int> margin;  // The first player's with perfect play, within the solver's reach.
  Outcomes careful_play;
  std::filesystem::path file;  // Once it is saved.
};

struct Suggestions {
  MeasuredDesign original;
  int tried = 0;
  // More even than the original by more than its interval, the most even first. The games behind
  // these figures are not those that picked them.
  std::vector<MeasuredDesign> designs;
};

// Moves arrows from side to side, so each stone keeps its number of them. Throws InputError if the
// game deals its stones.
Suggestions suggest_designs(const Game& game, const SuggestOptions& options = {},
                            const ExecutionOptions& execution = {});

// Writes each design as a game file, under a name that the folder doesn't have yet.
void save_suggestions(Suggestions& suggestions, const std::filesystem::path& folder);

}  // namespace boxilies
