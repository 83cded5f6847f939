#pragma once

#include <cstdint>

#include "agents/search/search_batch.h"
#include "train/config/config.h"
#include "train/replay/samples.h"

namespace boxilies {

// Games are numbered through a run, and each is seeded by (seed, number). So what is played depends
// neither on who plays it nor on how the games are batched.
struct GameRange {
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  int count = 0;
};

struct PlayedGames {
  Samples samples;  // By game, then by ply.
  std::int64_t simulations = 0;

  void append(const PlayedGames& other) {
    samples.append(other.samples);
    simulations += other.simulations;
  }
};

// Plays a search against itself, on one thread.
class SelfPlay {
 public:
  SelfPlay(const Games& games, const SelfPlaySettings& settings);

  // Plays `batch_size` of the games at a time.
  PlayedGames play(GameRange games, Evaluator& evaluator,
                   const CancelCheck& check_cancelled = never_cancelled,
                   int batch_size = kGamesPerBatch);

 private:
  void play_batch(GameRange range, Evaluator& evaluator, const CancelCheck& check_cancelled,
                  PlayedGames& played);

  int draw_opening(const Game& game, Random& random) const;

  Games games_;
  SelfPlaySettings settings_;
  SearchBatch searches_;
};

}  // namespace boxilies
