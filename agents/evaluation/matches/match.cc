#include "agents/evaluation/matches/match.h"

#include <algorithm>
#include <mutex>
#include <span>
#include <unordered_set>
#include <vector>

#include "agents/evaluation/play_out.h"
#include "agents/players/engine.h"

namespace boxilies {
namespace {

// The games of so many pairs draw their seeds from one stream for each seat.
constexpr int kPairsPerStream = 50;
// A batch of games has at most so many moves, so that results keep coming.
constexpr int kMovesPerBatch = 800;
constexpr int kPairsInFirstRound = 16;

// Plays a match in rounds, and counts its games in order.
class Referee {
 public:
  Referee(const Game& game, const PlayerFactory& player, const PlayerFactory& opponent,
          const MatchOptions& options, const ExecutionOptions& execution)
      : game_(game),
        options_(options),
        execution_(execution),
        players_(execution, player),
        opponents_(execution, opponent) {
    match_.openings = options.openings;
    // Each player gets a move of its own.
    match_.opening_plies =
        std::min(options.opening_plies.value_or(usual_opening_plies(game, options.openings)),
                 std::max(0, game.length() - 2));
  }

  Match run() {
    const int pairs = (options_.most_games() - 1) / 2 + 1;
    try {
      options_.until_decided ? play_until_decided(pairs) : play_round(pairs, execution_.seed);
    } catch (const EngineError& error) {
      match_.failure = error.what();
    }
    return match_;
  }

 private:
  void play_until_decided(int most_pairs) {
    match_.decision = Decision::kUndecided;
    while (pairs_before_ < most_pairs && match_.decision == Decision::kUndecided) {
      const Pentanomial before = match_.distinct_pairs;
      play_round(
          std::min(most_pairs - pairs_before_, std::max(kPairsInFirstRound, pairs_before_ / 4)),
          derive_seed(execution_.seed, pairs_before_));
      if (match_.distinct_pairs == before) return;  // The players have no other games to show.
      match_.decision = decide(match_.distinct_pairs);
    }
  }

  void play_round(int pairs, std::uint64_t seed) {
    const ExecutionOptions round = {seed, execution_.threads, execution_.check_cancelled};
    games_[0] = games_[1] =
        draw_openings(game_, options_.openings, pairs, match_.opening_plies, round);
    counted_ = 0;
    const int batch =
        std::min({kPairsPerStream, kMovesPerBatch / game_.length(), (pairs - 1) / round.threads + 1,
                  players_[0].largest_batch(), opponents_[0].largest_batch()});
    try {
      run_tasks(round, 2 * ((pairs - 1) / batch + 1), [&](int task, int thread) {
        const int first = task / 2 * batch;
        play_batch(first, std::min(batch, pairs - first), task % 2, thread, seed);
      });
    } catch (...) {
      for (; counted_ < 2 * pairs; ++counted_) {
        if (next_game().state.is_over()) count_next_game();
      }
      throw;
    }
    pairs_before_ += pairs;
  }

  void play_batch(int first, int size, int seat, int thread, std::uint64_t seed) {
    const int pairs = static_cast<int>(games_[seat].size());
    const auto seed_of = [&](int line, int ply) {
      const int stream = (first + line) / kPairsPerStream;
      const int sharing = std::min(kPairsPerStream, pairs - stream * kPairsPerStream);
      const int draw = (ply - match_.opening_plies) * sharing + (first + line) % kPairsPerStream;
      return Random(derive_seed(seed, 2 * stream + seat)).skipping(draw)();
    };
    std::array<Player*, 2> seated = {&players_[thread], &opponents_[thread]};
    if (seat == 1) std::swap(seated[0], seated[1]);
    const auto place = games_[seat].begin() + first;
    std::vector<Line> lines(place, place + size);
    play_out(game_, seated, lines, seed_of, execution_.check_cancelled);

    const std::lock_guard lock(mutex_);
    std::ranges::move(lines, place);
    while (counted_ < 2 * pairs && next_game().state.is_over()) {
      count_next_game();
      ++counted_;
    }
  }

  const Line& next_game() const { return games_[counted_ % 2][counted_ / 2]; }

  void count_next_game() {
    const Line& line = next_game();
    const int seat = counted_ % 2;
    if (options_.on_game) {
      options_.on_game({line, pairs_before_ + counted_ / 2, seat, match_.opening_plies});
    }
    const int margin = margin_for(game_, line.state, seat);
    match_.by_seat[seat].add(margin);
    seen_games_.insert(line_key(game_, line));
    match_.distinct_games = static_cast<int>(seen_games_.size());

    const Line& other = games_[0][counted_ / 2];
    if (seat == 0 || !other.state.is_over()) return;
    const int other_margin = margin_for(game_, other.state, 0);
    const int bin = 2 + sign(margin) + sign(other_margin);
    ++match_.pairs[bin];
    match_.margins.add((margin + other_margin) / 2.0);
    if (seen_pairs_.insert(derive_seed(line_key(game_, other), line_key(game_, line))).second) {
      ++match_.distinct_pairs[bin];
    }
  }

  const Game& game_;
  const MatchOptions& options_;
  const ExecutionOptions& execution_;
  PerThread<Player> players_;
  PerThread<Player> opponents_;
  Match match_;
  std::unordered_set<std::uint64_t> seen_games_;
  std::unordered_set<std::uint64_t> seen_pairs_;
  int pairs_before_ = 0;  // In earlier rounds.

  std::mutex mutex_;
  std::array<std::vector<Line>, 2> games_;  // Of this round, by the player's seat.
  int counted_ = 0;                         // Of those, pair by pair.
};

}  // namespace

Record Match::total() const {
  return {by_seat[0].wins + by_seat[1].wins, by_seat[0].draws + by_seat[1].draws,
          by_seat[0].losses + by_seat[1].losses};
}

Estimate Match::score() const {
  Estimate score = score_of(pairs, pairs_in(distinct_pairs));
  if (score.samples > 0) score.samples = distinct_games;
  return score;
}

// One capture in one game moves a pair's mean by 1.
Estimate Match::margin() const { return margins.stepped_mean(1, pairs_in(distinct_pairs)); }

Match play_match(const Game& game, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options, const ExecutionOptions& execution) {
  if (options.most_games() < 1) throw InputError("a match needs at least one game");
  if (options.opening_plies.value_or(0) < 0) {
    throw InputError("an opening can't have fewer than 0 moves");
  }
  return Referee(game, player, opponent, options, execution).run();
}

}  // namespace boxilies
