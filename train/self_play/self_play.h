#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "agents/search/search.h"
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
};

// Plays a search against itself, on one thread at a time. Each game goes on at its own pace, and
// when one ends the next takes its place, so the batches stay full.
class SelfPlay {
 public:
  SelfPlay(Games games, const SelfPlaySettings& settings);

  // Plays `batch_size` of the games at a time.
  PlayedGames play(GameRange range, Evaluator& evaluator,
                   const CancelCheck& check_cancelled = never_cancelled,
                   int batch_size = kGamesPerBatch);

  // The same in steps. gather() takes the answers to its last questions, and plays on to the next
  // ones. When there are none, all games have ended. It throws EvaluatorError.
  void start(GameRange range, int batch_size);
  std::span<Query> gather();
  PlayedGames finish();

 private:
  struct Searched {
    int place;  // In searched_.
    Value value;
  };
  struct Episode {
    Random random;
    std::shared_ptr<const Game> game;
    State state;
    std::vector<Searched> searched;
  };
  // Where one game is played.
  struct Slot {
    Search search;
    std::vector<Simulation> simulations;
    Episode* episode = nullptr;
  };

  int draw_opening(const Game& game, Random& random) const;
  void start_search(Slot& slot);
  bool ask(Slot& slot);
  void make_move(Slot& slot);
  void add_samples(Episode& episode, Samples& out) const;

  Games games_;
  SelfPlaySettings settings_;
  std::deque<Slot> slots_;  // It never shrinks, for the sake of their buffers.
  std::vector<Episode> episodes_;
  std::vector<Episode*> waiting_;  // The next is last.
  Samples searched_;               // In the order of their searches.
  std::int64_t simulations_ = 0;
  std::vector<Query> queries_;
  std::vector<std::pair<Search*, Simulation*>> asking_;  // By query.
};

}  // namespace boxilies
