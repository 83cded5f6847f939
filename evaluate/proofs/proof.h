#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "evaluate/execution.h"

namespace boxilies {

struct ProofOptions {
  // A promise that the player's choice depends only on what position_key() holds, and not on
  // covered sides or the order of the moves. That holds for every built-in player and bot, and
  // makes the proof many times quicker.
  bool ignores_covered_sides = false;
  std::optional<int> seat;  // The only one to prove. The second takes far longer.
  // Called after each of the opponent's first moves, by one thread at a time.
  std::function<void(int seat, int walked, int openings)> progress;
};

// One of the opponent's first moves.
struct Opening {
  Move move;
  int best_margin = 0;    // What the player would get after it with perfect play.
  bool punished = false;  // The player wins after it, whatever follows.
};

// The margins are the player's.
struct SeatProof {
  int best_margin = 0;   // What perfect play gets in this seat.
  int worst_margin = 0;  // The least that the player gets, whatever the opponent does.
  Line line;             // The whole game that forces worst_margin.
  std::vector<Opening> openings;

  // The openings that lose against perfect play, and those of them that always lose to the player.
  int losing_openings() const;
  int punished_openings() const;
};

struct Proof {
  Line start;
  std::array<std::optional<SeatProof>, 2> by_seat;
  // If not, the player's random draws were fixed by the seed, and with others it may do worse.
  bool deterministic = true;
};

// The exact best response: walks every line that an opponent could play from `start`, with the
// player in each seat. Throws InputError if the game is over or the lines are too many.
Proof prove_player(const Game& game, const PlayerFactory& player, const Line& start,
                   const ProofOptions& options = {}, const ExecutionOptions& execution = {});

}  // namespace boxilies
