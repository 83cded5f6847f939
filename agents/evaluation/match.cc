#include "agents/evaluation/match.h"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "env/game/notation.h"

namespace boxilies {
namespace {

constexpr int kGamesPerBatch = 50;
constexpr int kDrawsPerOpening = 16;

std::vector<std::uint32_t> identity_of(const Game& game, const Line& line) {
  std::vector<std::uint32_t> identity = {line.state.deal};
  for (const Move move : line.moves) identity.push_back(game.action_of(move));
  return identity;
}

std::vector<Line> varied_openings(const Game& game, int number, int plies,
                                  const ExecutionOptions& execution) {
  Random random(execution.seed);
  std::vector<Line> openings(number);
  std::set<std::vector<std::uint32_t>> seen;
  for (Line& opening : openings) {
    execution.check_cancelled();
    for (int draw = 0; draw < kDrawsPerOpening; ++draw) {
      opening = random_line(game, plies, random);
      if (seen.insert(identity_of(game, opening)).second) break;
    }
  }
  return openings;
}

}  // namespace

std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds) {
  if (lines.empty()) return {};
  std::vector<Choice> choices = player.choose(lines, seeds);
  if (choices.size() != lines.size()) throw InputError("a player left positions unanswered");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_legal(game, lines[i].state, choices[i].move)) continue;
    throw InputError("a player chose the illegal move " + format_move(game, choices[i].move));
  }
  return choices;
}

void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled) {
  Random random(seed);
  for (int ply = 0; ply < game.length(); ++ply) {
    check_cancelled();
    std::vector<Line*> due;
    std::vector<Line> asked;
    std::vector<std::uint64_t> seeds;
    for (Line& line : lines) {
      if (line.state.ply != ply) continue;
      due.push_back(&line);
      asked.push_back(line);
      seeds.push_back(random());
    }
    const std::vector<Choice> choices = checked_choices(game, *players[ply % 2], asked, seeds);
    for (std::size_t i = 0; i < due.size(); ++i) extend(game, *due[i], choices[i].move);
  }
}

Record Match::total() const {
  return {by_seat[0].wins + by_seat[1].wins, by_seat[0].draws + by_seat[1].draws,
          by_seat[0].losses + by_seat[1].losses};
}

Estimate Match::score() const {
  const double share = total().points() / total().games();
  Estimate score = share_of(share * distinct_games, distinct_games);
  score.value = share;
  return score;
}

Match play_match(const Game& game, const PlayerFactory& player, const PlayerFactory& opponent,
                 const MatchOptions& options, const ExecutionOptions& execution) {
  if (options.games < 1) throw InputError("a match needs at least one game");
  if (options.opening_plies < 0) throw InputError("an opening can't have fewer than 0 moves");
  // Each player gets a move of its own.
  Match match = {.opening_plies = std::min(options.opening_plies, std::max(0, game.length() - 2))};
  const int pairs = (options.games - 1) / 2 + 1;
  const std::vector<Line> openings = varied_openings(game, pairs, match.opening_plies, execution);

  std::array<std::vector<Line>, 2> games = {openings, openings};  // By the player's seat.
  PerThread<Player> players(execution, player);
  PerThread<Player> opponents(execution, opponent);
  run_tasks(execution, 2 * ((pairs - 1) / kGamesPerBatch + 1), [&](int task, int thread) {
    const int seat = task % 2;
    const int first = task / 2 * kGamesPerBatch;
    std::array<Player*, 2> seated = {&players[thread], &opponents[thread]};
    if (seat == 1) std::swap(seated[0], seated[1]);
    play_out(game, seated,
             std::span(games[seat]).subspan(first, std::min(kGamesPerBatch, pairs - first)),
             derive_seed(execution.seed, task), execution.check_cancelled);
  });

  std::set<std::vector<std::uint32_t>> distinct;
  for (int seat = 0; seat < 2; ++seat) {
    for (const Line& line : games[seat]) {
      execution.check_cancelled();
      match.by_seat[seat].add(margin_for(game, line.state, seat));
      distinct.insert(identity_of(game, line));
    }
  }
  match.distinct_games = static_cast<int>(distinct.size());
  if (options.keeps_games) match.games = std::move(games);
  return match;
}

}  // namespace boxilies
