#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>

#include "evaluate/execution.h"

namespace boxilies {

struct Census {
  struct Group {
    int sets = 0;
    Hand example;  // The first in the order of the file.
  };

  int sets = 0;
  int solved = 0;
  int resumed = 0;                 // Of the solved ones, those that the file already had.
  std::map<int, Group> by_margin;  // The first player's.
};

struct CensusOptions {
  double seconds = std::numeric_limits<double>::infinity();
  // Called after each set, by one thread at a time.
  std::function<void(int solved, int sets)> progress;
  Notice notice = [](const std::string&) {};
};

// Solves the board and the rules of `game` with each official set, both players holding the same
// one. Each result goes at once to the CSV file at `path`, and a later call goes on from there.
// Throws InputError, and leaves the file alone, if it holds anything else or another census
// is writing it. One that a spreadsheet has saved is read, and set aside.
Census take_census(const Game& game, const std::filesystem::path& path,
                   const CensusOptions& options = {}, const ExecutionOptions& execution = {});

}  // namespace boxilies
