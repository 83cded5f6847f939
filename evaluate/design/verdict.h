#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "evaluate/design/experiment.h"

namespace boxilies {

inline constexpr int kMostDesignGames = 100'000;

struct DesignOptions {
  // For all of it. What is not solved by then is estimated, and estimates rest on fewer games.
  double seconds = 10;
  std::size_t solver_bytes = kDefaultSolverBytes;
  int games = 1000;  // Plays for the estimates of a board beyond the solver. Without one, `master`
                     // does. It must heed the check within a move.
  std::function<PlayerFactory(const CancelCheck&)> expert;
};

// The openings with one stone on one cell. The counts are for perfect play.
struct OpeningCell {
  int turns = 0;  // 0 on a hole.
  int winning = 0;
  int drawing = 0;
  Estimate score;  // The first player's, if the openings are not solved.
};

struct OpeningBoard {
  int slot = 0;
  std::vector<OpeningCell> cells;
};

struct Openings {
  bool exact = false;
  std::vector<OpeningBoard> boards;  // For each different stone of the first player.

  int total(int OpeningCell::* counted) const;
};

// Games of one player against itself.
struct EqualPlay {
  std::string player;
  Outcomes outcomes;
};

// The margin that a stone's holder loses if its arrows are wiped off.
struct StoneWorth {
  int slot = 0;
  std::vector<int> seats;                   // Both, if the players hold the same stones.
  Estimate by_play;                         // Between careful players; the mean over `seats`.
  std::array<std::optional<int>, 2> exact;  // By seat, with perfect play.

  const char* holder() const {
    if (seats.size() == 2) return "both";
    return seats[0] == 0 ? "first" : "second";
  }
};

// Is a game fair? A game that deals its stones has an estimate, and no openings or stones.
struct Verdict {
  Bounds margin;                      // What is proved of the first player's.
  std::optional<EqualPlay> estimate;  // Unless the margin is exact.
  Openings openings;
  std::vector<EqualPlay> imperfect_play;  // Weakest first.
  std::vector<StoneWorth> stones;         // Each different one.
};

Verdict judge_design(const Game& game, const DesignOptions& options = {},
                     const ExecutionOptions& execution = {});

// `careful` against itself, which is quick on any board.
Experiment careful_experiment(const Game& game);

}  // namespace boxilies
