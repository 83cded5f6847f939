#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "evaluate/matches/match.h"
#include "evaluate/statistics/estimate.h"

namespace boxilies {

struct Entrant {
  std::string name;
  PlayerFactory factory;
};

// A match between two numbered players.
struct Pairing {
  int player = 0;
  int opponent = 0;
  Match match;
};

// A score counts as at least this far from 0 and 1, which is 1,040 Elo. So a clean sweep has a
// finite rating, and the same however many games it has.
inline constexpr double kLeastRatedScore = 0.0025;

// Elo ratings from one Bradley-Terry fit of all the matches, which must connect all the players.
// The intervals are those of the difference from `anchor`, which is rated 0.
std::vector<Estimate> fit_elo(int players, std::span<const Pairing> pairings, int anchor);

struct Tournament {
  std::vector<std::string> names;
  std::vector<Pairing> pairings;
  std::vector<Estimate> elo;
  int anchor = 0;  // The entrant named `random`, else the first.

  // Of the match that an engine ended or that was cut short, which is the last. There are no
  // ratings after a failure, or unless every match has a score.
  const std::string& failure() const { return pairings.back().match.failure; }
  bool is_cut_short() const { return pairings.back().match.is_cut_short; }
};

// As MatchOptions::on_game, with the names of the player and the opponent.
using GameListener = std::function<void(const std::string&, const std::string&, const PlayedGame&)>;

// Up to eight entrants all play one another. With more, and without `all_pairs`, each plays those
// 1, 2, 4, 8... places away.
Tournament play_tournament(const Games& games, std::span<const Entrant> entrants,
                           const MatchOptions& options = {}, const ExecutionOptions& execution = {},
                           const GameListener& on_game = nullptr);

}  // namespace boxilies
