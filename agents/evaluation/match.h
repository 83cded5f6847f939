#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "agents/evaluation/estimate.h"
#include "agents/evaluation/execution.h"
#include "agents/player.h"
#include "env/base/cancel.h"
#include "env/game/game.h"

namespace boxilies {

// The players' choices for `lines`. Throws InputError unless they are one legal move for each.
std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds);

// Plays all of `lines` to their ends, with one batch for each ply. The players are by seat.
void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled);

struct MatchOptions {
  int games = 200;        // Rounded up to even: each opening is played from both seats.
  int opening_plies = 2;  // Random moves that start each game; fewer on a tiny board.
  bool keeps_games = false;
};

struct Record {
  int wins = 0;
  int draws = 0;
  int losses = 0;

  void add(int margin) { ++(margin > 0 ? wins : (margin == 0 ? draws : losses)); }
  int games() const { return wins + draws + losses; }
  double points() const { return wins + draws / 2.0; }
  bool operator==(const Record&) const = default;
};

// From the view of the player, not the opponent.
struct Match {
  std::array<Record, 2> by_seat;  // When it moved first, and second.
  int distinct_games = 0;
  int opening_plies = 0;
  // If they are kept: by the player's seat. The two games of an index share their opening.
  std::array<std::vector<Line>, 2> games;

  Record total() const;
  // Its share of the points. A repeated game doesn't narrow the interval.
  Estimate score() const;
};

// Openings repeat only when there are hardly any others.
Match play_match(const Game& game, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options = {}, const ExecutionOptions& execution = {});

}  // namespace boxilies
