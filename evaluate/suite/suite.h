#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evaluate/matches/match.h"

// A fixed benchmark. No set draws its games, so they are unseen by any agent that trained on one.
namespace boxilies {

inline constexpr int kSuiteVersion = 1;

struct HardPosition {
  Line line;  // With its game.
  int margin = 0;
  std::vector<Move> winning;  // One of each group of distinct placements.
};

struct Family {
  std::string name;
  Games games;
  std::vector<HardPosition> positions;  // Those of one game stand together.
  std::vector<Line> openings;           // Of the match against `alphabeta`.
};

const std::vector<Family>& suite();
// What the suite's file holds for them: a line of JSON for each game.
std::string suite_text(const std::vector<Family>& families);

struct FamilyResult {
  std::string name;
  std::string skipped;  // Why the player can't play it; else empty.
  Estimate keeps_win;   // Without samples if it wasn't reached.
  Match match;
};

struct SuiteResult {
  std::vector<FamilyResult> families;
  bool is_cut_short = false;  // By Cancelled. It has the parts that were finished.
};

// `player_for` throws InputError for games that the player can't play. Those are skipped, unless
// all are.
SuiteResult evaluate_suite(const std::function<PlayerFactory(const Games&)>& player_for,
                           const ExecutionOptions& execution);

}  // namespace boxilies
