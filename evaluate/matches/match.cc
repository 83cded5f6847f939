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

int opening_plies_in(const Game& game, const MatchOptions& options) {
  if (!options.given_openings.empty()) {
    return std::ranges::min_element(options.given_openings, {},
                                    [](const Line& line) { return line.state.ply; })
        ->state.ply;
  }
  return std::min(options.opening_plies.value_or(usual_opening_plies(game, options.openings)),
                  most_opening_plies(game));
}

Tally tally_by_game(const Match& match, int DrawnPair::* result) {
  Tally tally;
  for (const DrawnPair& pair : match.drawn_pairs) tally.add(pair.*result, pair.game);
  return tally;
}

int effective_pairs(const Match& match, const Tally& by_game) {
  return by_game.clusters() > 1
             ? std::min(static_cast<int>(by_game.effective_samples()), match.most_distinct_pairs)
             : match.independent_pairs();
}

// Plays a match in rounds, and counts its games in order.
class Referee {
 public:
  Referee(const Games& games, const PlayerFactory& player, const PlayerFactory& opponent,
          const MatchOptions& options, const ExecutionOptions& execution)
      : set_(games),
        largest_(games.largest()),
        draws_(games),
        options_(options),
        given_(options.given_openings),
        execution_(execution),
        players_(execution, player),
        opponents_(execution, opponent) {
    match_.openings = options.openings;
    match_.largest_margin = largest_margin(largest_);
    match_.opening_plies = opening_plies_in(largest_, options);
  }

  Match run() {
    int pairs = (options_.most_games() - 1) / 2 + 1;
    try {
      if (!given_.empty() && is_deterministic()) {
        match_.most_distinct_pairs = distinct_openings();
        // A repeated pair must not help to decide.
        if (options_.until_decided) pairs = std::min(pairs, match_.most_distinct_pairs);
      }
      options_.until_decided ? play_until_decided(pairs) : play_round(pairs, execution_.seed);
    } catch (const ProgramError& error) {
      match_.failure = error.what();
    } catch (const Cancelled&) {
      if (!options_.keeps_cut_short) throw;
      match_.is_cut_short = true;
    }
    return match_;
  }

  std::vector<Line> openings(int pairs, const ExecutionOptions& round) {
    return given_.empty() ? draw_lines(pairs, round) : given_lines(pairs);
  }

 private:
  bool is_deterministic() {
    return players_[0].is_deterministic() && opponents_[0].is_deterministic();
  }

  int distinct_openings() const {
    std::unordered_set<std::uint64_t> keys;
    for (const Line& line : given_) {
      keys.insert(derive_seed(line.game->key(), position_key(*line.game, line.state)));
    }
    return static_cast<int>(keys.size());
  }

  const Line& given_opening(int pair) const { return given_[pair % given_.size()]; }

  std::vector<Line> given_lines(int pairs) {
    std::vector<Line> lines;
    for (int pair = 0; pair < pairs; ++pair) {
      Line& line = lines.emplace_back(given_opening(pairs_before_ + pair));
      line.game = given_games_.try_emplace(line.game->key(), line.game).first->second;
      numbers_.try_emplace(line.game.get(), numbers_.size());
    }
    return lines;
  }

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

  std::vector<Line> draw_lines(int pairs, const ExecutionOptions& round) {
    // By game, the pairs that drew it.
    std::map<int, std::pair<std::shared_ptr<const Game>, std::vector<int>>> drawn;
    Random random(round.seed);
    for (int pair = 0; pair < pairs; ++pair) {
      const std::shared_ptr<const Game>& game = draws_.draw(random);
      auto& [own, its_pairs] =
          drawn[numbers_.try_emplace(game.get(), numbers_.size()).first->second];
      own = game;
      its_pairs.push_back(pair);
    }
    std::vector<Line> lines(pairs);
    const auto open = [&](int number, const ExecutionOptions& execution) {
      const auto& [game, its_pairs] = drawn.at(number);
      const int count = static_cast<int>(its_pairs.size());
      for (auto pair = its_pairs.begin();
           Line& line : draw_openings(*game, options_.openings, count,
                                      opening_plies_in(*game, options_), execution)) {
        line.game = game;
        lines[*pair++] = std::move(line);
      }
    };
    if (set_.is_one()) {
      open(0, round);
      return lines;
    }
    run_tasks(round, static_cast<int>(numbers_.size()), [&](int number, int /*thread*/) {
      if (drawn.contains(number)) {
        open(number, {derive_seed(round.seed, number), 1, round.check_cancelled});
      }
    });
    return lines;
  }

  void play_round(int pairs, std::uint64_t seed) {
    const ExecutionOptions round = {seed, execution_.threads, execution_.check_cancelled};
    games_[0] = games_[1] = openings(pairs, round);
    counted_ = 0;
    match_.is_one_pair = given_.empty() && match_.opening_plies == 0 && !largest_.deals_stones() &&
                         (set_.listed_numbers().size() == 1 || set_.size() == 1) &&
                         is_deterministic();
    const int batch = std::min({kPairsPerStream, kMovesPerBatch / set_.usual_length(),
                                (pairs - 1) / round.threads + 1, players_[0].largest_batch(),
                                opponents_[0].largest_batch()});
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
    play_out(largest_, seated, lines, seed_of, execution_.check_cancelled);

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
    const Game& game = *line.game;
    const int seat = counted_ % 2;
    if (options_.on_game) {
      const int pair = pairs_before_ + counted_ / 2;
      options_.on_game(
          {line, pair, seat,
           given_.empty() ? opening_plies_in(game, options_) : given_opening(pair).state.ply});
    }
    const int margin = margin_for(game, line.state, seat);
    match_.by_seat[seat].add(margin);
    seen_games_.insert(line_key(game, line) ^ game.key() ^
                       (line.first_ply() > 0 ? position_key(game, origin_of(line)) : 0));
    match_.distinct_games = static_cast<int>(seen_games_.size());

    const Line& other = games_[0][counted_ / 2];
    if (seat == 0 || !other.state.is_over()) return;
    const int other_margin = margin_for(game, other.state, 0);
    const int half_points = 2 + sign(margin) + sign(other_margin);
    ++match_.pairs[half_points];
    ++match_.margins[margin + other_margin];
    if (set_.is_one()) return;
    match_.drawn_pairs.push_back(
        {numbers_.at(&game), GameClass(game), half_points, margin + other_margin});
    match_.largest_margin = std::max(match_.largest_margin, largest_margin(game));
  }

  const Games& set_;
  Game largest_;
  GameDraws draws_;
  std::map<const Game*, int> numbers_;  // In the order in which they came up.
  std::map<std::uint64_t, std::shared_ptr<const Game>> given_games_;  // One for each key.
  const MatchOptions& options_;
  const std::vector<Line>& given_;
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
  Record sum = by_seat[0];
  sum.add(by_seat[1]);
  return sum;
}

Estimate Match::score() const {
  const Tally by_game = tally_by_game(*this, &DrawnPair::half_points);
  Estimate score = score_of(pairs, effective_pairs(*this, by_game), decision && !is_one_pair);
  score.samples *= 2;
  return by_game.clusters() > 1 ? allowing_for_another(score, by_game.clusters()) : score;
}

Estimate Match::margin() const {
  return margin_of(margins, largest_margin,
                   effective_pairs(*this, tally_by_game(*this, &DrawnPair::margins)),
                   decision && !is_one_pair);
}

int Match::games_of_set() const { return tally_by_game(*this, &DrawnPair::margins).clusters(); }

Breakdown<Match> Match::breakdown() const {
  return break_down(drawn_pairs, std::mem_fn(&DrawnPair::kind),
                    [&](const std::vector<DrawnPair>& some) {
                      Match part = {.drawn_pairs = some,
                                    .largest_margin = largest_margin,
                                    .is_one_pair = is_one_pair,
                                    .most_distinct_pairs = most_distinct_pairs,
                                    .decision = decision};
                      for (const DrawnPair& pair : some) {
                        ++part.pairs[pair.half_points];
                        ++part.margins[pair.margins];
                      }
                      return part;
                    });
}

void check_match_options(const Games& games, const MatchOptions& options) {
  const Game game = games.largest();
  if (options.most_games() < 1) throw InputError("a match needs at least one game");
  if (options.openings == OpeningKind::kGiven) {
    if (options.given_openings.empty()) throw InputError("a list of openings needs at least one");
    if (options.opening_plies) {
      throw InputError("opening plies would have no effect, as the openings are given");
    }
    return;
  }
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

std::vector<Line> openings_of(const Games& games, const MatchOptions& options,
                              const ExecutionOptions& execution) {
  return Referee(games, {}, {}, options, execution)
      .openings((options.most_games() - 1) / 2 + 1, execution);
}

Match play_match(const Games& games, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options, const ExecutionOptions& execution) {
  check_match_options(games, options);
  return Referee(games, player, opponent, options, execution).run();
}

}  // namespace boxilies
