#pragma once

#include <vector>

#include "agents/players/analysis.h"
#include "evaluate/execution.h"

namespace boxilies {

// One for each move of the line: exact from the end backwards, for as long as the solver
// settles a move in its time, and estimates by `bot` before that.
std::vector<Review> review_game(const Game& game, const Line& line, const Weights& bot,
                                const AnalysisOptions& options = {},
                                const ExecutionOptions& execution = {});

}  // namespace boxilies
