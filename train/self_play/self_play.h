#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "agents/search/search.h"
#include "evaluate/matches/match.h"
#include "train/config/config.h"
#include "train/replay/samples.h"
#include "train/self_play/replies.h"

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
  std::vector<Record> records;  // The learner's, against each opponent.
};

// The questions that a search has in a batch. Gumbel search asks about all its candidates at once,
// and still ends as it would otherwise.
inline int leaves_of(const SearchSettings& search) {
  return search.selection == Selection::kGumbel ? std::min(search.candidates, 16) : 1;
}
inline SelfPlaySettings with_leaves(SelfPlaySettings settings) {
  settings.search.leaves = leaves_of(settings.search);
  return settings;
}
// For the kernel. With more, it has forgotten a position by the time that a search comes back.
// But a guest's own code gains more from a large batch.
inline int games_side_by_side(const SearchSettings& search, const Lineup& lineup = {}) {
  if (lineup.runs_code()) return kGamesPerCallOfCode;
  return std::max(8, kGamesPerBatch / leaves_of(search));
}

// Plays a search against itself or a lineup's guests, on one thread at a time. Each game goes on at
// its own pace, and when one ends the next takes its place, so the batches stay full.
class SelfPlay {
 public:
  SelfPlay(Games games, const SelfPlaySettings& settings);

  // Plays `batch_size` of the games at a time.
  PlayedGames play(GameRange range, Evaluator& evaluator,
                   const CancelCheck& check_cancelled = never_cancelled,
                   int batch_size = kGamesPerBatch, const Lineup& lineup = {});

  // The same in steps. gather() takes the answers to its last questions, and plays on to the next
  // ones. When it has none for the network, it has turns() for the guests, or else all games have
  // ended. It throws EvaluatorError.
  void start(GameRange range, int batch_size, const Lineup& lineup = {});
  std::span<Query> gather();
  std::span<Turn> turns() { return turns_; }
  PlayedGames finish();

 private:
  struct Searched {
    int place;  // In searched_.
    int ply;
    std::optional<float> outcome;  // As the mover saw them.
    std::optional<float> margin;
  };
  struct Episode {
    std::int64_t number = 0;
    Random random;
    std::shared_ptr<const Game> game;
    State state;
    std::vector<Searched> searched;
    std::optional<int> guest;
    int guest_seat = 0;
    std::vector<Move> moves;  // Only a guest needs them.
  };
  // Where one game is played.
  struct Slot {
    Search search;
    std::vector<Simulation> simulations;
    Episode* episode = nullptr;
    std::uint64_t seed = 0;  // Of this move.
  };

  int draw_opening(const Game& game, Random& random) const;
  bool is_guests_turn(const Episode& episode, const State& state) const;
  void advance(Episode& episode, Move move) const;
  void start_search(Slot& slot);
  void take_answers();
  bool ask(Slot& slot);
  void make_move(Slot& slot);
  void ask_guests();
  void make_guests_moves();
  bool ask_for_replies();
  void add_samples(const Episode& episode, Samples& out) const;

  Games games_;
  SelfPlaySettings settings_;
  std::deque<Slot> slots_;  // It never shrinks, for the sake of their buffers.
  std::vector<Episode> episodes_;
  std::vector<Episode*> waiting_;  // The next is last.
  Samples searched_;               // In the order of their searches.
  std::int64_t simulations_ = 0;
  std::vector<Query> queries_;
  std::vector<std::pair<Slot*, Simulation*>> asking_;  // By query.

  Lineup lineup_;
  GuestPlayers guests_;
  std::vector<Turn> turns_;
  std::vector<int> places_;  // Of each turn: its query if there are any, else its slot.
  Replies replies_;
};

}  // namespace boxilies
