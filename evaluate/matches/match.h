#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agents/player.h"
#include "evaluate/execution.h"
#include "evaluate/game_draws.h"
#include "evaluate/matches/openings.h"
#include "evaluate/statistics/estimate.h"
#include "evaluate/statistics/pentanomial.h"

namespace boxilies {

inline constexpr int kUsualGames = 200;
inline constexpr int kUsualGamesUntilDecided = 10'000;

struct PlayedGame {
  Line line;     // With its game.
  int pair = 0;  // From 0. Its two games share their opening.
  int seat = 0;  // The player's.
  int opening_plies = 0;
};

struct MatchOptions {
  std::optional<int> games;          // Rounded up to even: each opening is played from both seats.
  std::optional<int> opening_plies;  // It must leave each player a move, in a set's largest game.
  OpeningKind openings = OpeningKind::kRandom;
  bool until_decided = false;    // Then `games` is the cap.
  bool keeps_cut_short = false;  // Then Cancelled ends the match, and not the call.
  // Hears of each finished game, in order and on one thread at a time, also if the match fails.
  std::function<void(const PlayedGame&)> on_game;
  // With kGiven: unfinished, each with its game. They are played in turn.
  std::vector<Line> given_openings;
  bool all_pairs = false;  // Of a tournament, however many play.

  int most_games() const {
    if (!given_openings.empty()) return games.value_or(2 * static_cast<int>(given_openings.size()));
    return games.value_or(until_decided ? kUsualGamesUntilDecided : kUsualGames);
  }
};

struct Record {
  int wins = 0;
  int draws = 0;
  int losses = 0;

  void add(int margin) { ++(margin > 0 ? wins : (margin == 0 ? draws : losses)); }
  void add(const Record& more) {
    *this = {wins + more.wins, draws + more.draws, losses + more.losses};
  }
  int games() const { return wins + draws + losses; }
  double points() const { return wins + draws / 2.0; }
  bool operator==(const Record&) const = default;
};

// Of a match over a set, where each pair draws its game.
struct DrawnPair {
  int game = 0;  // Counted through the match.
  GameClass kind;
  int half_points = 0;
  int margins = 0;
};

// From the view of the player, not the opponent.
struct Match {
  std::array<Record, 2> by_seat;  // When it moved first, and second.
  int distinct_games = 0;
  Pentanomial pairs{};
  std::map<int, int> margins;  // How many pairs had each sum of their two margins.
  std::vector<DrawnPair> drawn_pairs;
  int largest_margin = 1;
  // Nothing was drawn: no opening, no deal and no move. So all its pairs are one and the same.
  bool is_one_pair = false;
  int most_distinct_pairs = INT_MAX;  // Where only the given openings make a difference.
  OpeningKind openings = OpeningKind::kRandom;
  int opening_plies = 0;  // A short game of a set may have fewer, and a given opening more.
  std::optional<Decision> decision;  // With until_decided.
  std::string failure;               // Why an engine ended it early; else empty.
  bool is_cut_short = false;         // By Cancelled. It has the games that were finished.

  Record total() const;
  // Its share of the points, and its mean margin. Pairs are drawn independently, so all count, even
  // those that come out alike. Over a set, the intervals count its games.
  Estimate score() const;
  Estimate margin() const;
  int independent_pairs() const {
    return std::min(is_one_pair ? 1 : most_distinct_pairs, pairs_in(pairs));
  }
  // Over a set: how many of its games came up, and the scores and margins of their classes.
  int games_of_set() const;
  Breakdown<Match> breakdown() const;
};

// Throws InputError.
void check_match_options(const Games& games, const MatchOptions& options);

// Those of a match with these options, one for each pair of games and each with its game.
std::vector<Line> openings_of(const Games& games, const MatchOptions& options,
                              const ExecutionOptions& execution);

Match play_match(const Games& games, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options = {}, const ExecutionOptions& execution = {});

}  // namespace boxilies
