#include "evaluate/matches/match.h"

#include <algorithm>
#include <mutex>
#include <span>
#include <unordered_set>
#include <vector>

#include "agents/io/outside_program.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

// The games of so many pairs draw their seeds from one stream for each seat.
constexpr int kPairsPerStream = 50;
// A batch of games has at most so many moves, so that results keep coming.
constexpr int kMovesPerBatch = 800;
constexpr int kPairsInFirstRound = 16;

// Each player gets a move of its own.
int most_opening_plies(const Game& game) { return std::max(0, game.length() - 2); }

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
    match_.largest_margin = largest_margin(game);
    match_.opening_plies =
        std::min(options.opening_plies.value_or(usual_opening_plies(game, options.openings)),
                 most_opening_plies(game));
  }

  Match run() {
    const int pairs = (options_.most_games() - 1) / 2 + 1;
    try {
      options_.until_decided ? play_until_decided(pairs) : play_round(pairs, execution_.seed);
    } catch (const ProgramError& error) {
      match_.failure = error.what();
    } catch (const Cancelled&) {
      if (!options_.keeps_cut_short) throw;
      match_.is_cut_short = true;
    }
    return match_;
  }

 private:
  void play_until_decided(int most_pairs) {
    match_.decision = Decision::kUndecided;
    while (pairs_before_ < most_pairs && match_.decision == Decision::kUndecided) {
      play_round(
          std::min(most_pairs - pairs_before_, std::max(kPairsInFirstRound, pairs_before_ / 4)),
          derive_seed(execution_.seed, pairs_before_));
      if (match_.is_one_pair) return;
      match_.decision = decide(match_.pairs);
    }
  }

  void play_round(int pairs, std::uint64_t seed) {
    const ExecutionOptions round = {seed, execution_.threads, execution_.check_cancelled};
    games_[0] = games_[1] =
        draw_openings(game_, options_.openings, pairs, match_.opening_plies, round);
    counted_ = 0;
    match_.is_one_pair = match_.opening_plies == 0 && !game_.deals_stones() &&
                         players_[0].is_deterministic() && opponents_[0].is_deterministic();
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
    ++match_.pairs[2 + sign(margin) + sign(other_margin)];
    ++match_.margins[margin + other_margin];
  }

  const Game& game_;
  const MatchOptions& options_;
  const ExecutionOptions& execution_;
  PerThread<Player> players_;
  PerThread<Player> opponents_;
  Match match_;
  std::unordered_set<std::uint64_t> seen_games_;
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
  Estimate score = score_of(pairs, independent_pairs(), decision && !is_one_pair);
  score.samples *= 2;
  return score;
}

Estimate Match::margin() const {
  return margin_of(margins, largest_margin, independent_pairs(), decision && !is_one_pair);
}

void check_match_options(const Game& game, const MatchOptions& options) {
  if (options.most_games() < 1) throw InputError("a match needs at least one game");
  const int usual = usual_opening_plies(game, options.openings);
  const int plies = options.opening_plies.value_or(usual);
  if (plies < 0) throw InputError("an opening can't have fewer than 0 moves");
  if (plies != usual && plies > most_opening_plies(game)) {
    throw InputError("an opening of this game has at most " +
                     std::to_string(most_opening_plies(game)) +
                     " moves, so that each player has one of its own");
  }
  if (plies == 0 && options.openings == OpeningKind::kBalanced && !game.deals_stones()) {
    throw InputError("balanced openings would have no effect, as an opening has 0 moves");
  }
}

Match play_match(const Game& game, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options, const ExecutionOptions& execution) {
  check_match_options(game, options);
  return Referee(game, player, opponent, options, execution).run();
}

}  // namespace boxilies
