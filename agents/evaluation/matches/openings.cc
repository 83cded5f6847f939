#include "agents/evaluation/matches/openings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "agents/evaluation/play_out.h"
#include "agents/players/baselines.h"
#include "agents/players/levels.h"
#include "env/base/text.h"

namespace boxilies {
namespace {

constexpr int kDrawsPerOpening = 16;
// A tenth of a second or less.
constexpr double kMostEffortForOpening = 2e7;
// The candidates for each opening.
constexpr int kSolvedCandidates = 4;
constexpr int kPlayedCandidates = 16;

std::vector<Line> random_openings(const Game& game, int number, int plies,
                                  const ExecutionOptions& execution) {
  Random random(execution.seed);
  std::vector<Line> openings(number);
  std::unordered_set<std::uint64_t> seen;
  for (Line& opening : openings) {
    execution.check_cancelled();
    for (int draw = 0; draw < kDrawsPerOpening; ++draw) {
      opening = random_line(game, plies, random);
      if (seen.insert(line_key(game, opening)).second) break;
    }
  }
  return openings;
}

struct CandidateOpening {
  Line line;
  int margins = 0;  // The first player's, summed over the trials.
};

// Random moves alone seldom make up for the better seat. So in two candidates of three, one seat
// plays greedily.
std::vector<CandidateOpening> candidate_openings(const Game& game, int number, int plies,
                                                 const ExecutionOptions& execution) {
  const std::unique_ptr<Player> greedy = greedy_player(game)();
  Random random(execution.seed);
  std::vector<CandidateOpening> candidates;
  std::unordered_set<std::uint64_t> seen;
  for (int i = 0; i < number; ++i) {
    execution.check_cancelled();
    Line line = {.state = game.start(random)};
    while (line.state.ply < plies) {
      extend(game, line,
             line.state.seat() == i % 3 ? greedy->choose_one(line, random()).move
                                        : random_move(game, line.state, random));
    }
    if (seen.insert(line_key(game, line)).second) candidates.push_back({std::move(line)});
  }
  return candidates;
}

int imbalance(const CandidateOpening& candidate) { return std::abs(candidate.margins); }

// Keeps those where one capture changes the result, or failing that the nearest. Where there is a
// choice, the seats are favoured by turns.
void keep_solved_close(const Game& game, std::vector<CandidateOpening>& candidates,
                       const ExecutionOptions& execution) {
  PerThread<Solver> solvers = solvers_for(game, execution);
  run_tasks(execution, static_cast<int>(candidates.size()), [&](int task, int thread) {
    const State& state = candidates[task].line.state;
    candidates[task].margins = solvers[thread].margin(state) * (state.seat() == 0 ? 1 : -1);
  });
  const int least = imbalance(std::ranges::min(candidates, {}, imbalance));
  std::array<std::vector<CandidateOpening>, 2> by_seat;
  for (CandidateOpening& candidate : candidates) {
    if (imbalance(candidate) > least) continue;
    by_seat[candidate.margins > 0 ? 0 : 1].push_back(std::move(candidate));
  }
  candidates.clear();
  for (std::size_t i = 0; i < std::max(by_seat[0].size(), by_seat[1].size()); ++i) {
    for (std::vector<CandidateOpening>& favouring : by_seat) {
      if (i < favouring.size()) candidates.push_back(std::move(favouring[i]));
    }
  }
}

// Sequential halving: `careful` plays each out against itself, and the more even half goes on to
// twice as many games.
void keep_played_close(const Game& game, std::vector<CandidateOpening>& candidates,
                       std::size_t number, const ExecutionOptions& execution) {
  PerThread<Player> judges(execution, level_player(game, kCarefulLongEndgame));
  for (int games = 1; candidates.size() > number; games *= 2) {
    run_tasks(execution, static_cast<int>(candidates.size()), [&](int task, int thread) {
      std::vector<Line> lines(games, candidates[task].line);
      play_out(game, {&judges[thread], &judges[thread]}, lines,
               derive_seed(derive_seed(execution.seed, games), task), execution.check_cancelled);
      for (const Line& line : lines) candidates[task].margins += margin_for(game, line.state, 0);
    });
    std::ranges::stable_sort(candidates, {}, imbalance);
    candidates.resize(std::max(number, candidates.size() / 2));
  }
}

}  // namespace

std::string word_of(OpeningKind kind) {
  return kind == OpeningKind::kRandom ? "random" : "balanced";
}

OpeningKind opening_kind_named(std::string_view word) {
  for (const OpeningKind kind : {OpeningKind::kRandom, OpeningKind::kBalanced}) {
    if (lower_case(word) == word_of(kind)) return kind;
  }
  throw InputError("the openings are random or balanced, not " + in_quotes(word));
}

int usual_opening_plies(const Game& game, OpeningKind kind) {
  return kind == OpeningKind::kRandom ? 2 : std::max(2, game.length() / 6);
}

std::vector<Line> draw_openings(const Game& game, OpeningKind kind, int number, int plies,
                                const ExecutionOptions& execution) {
  if (kind == OpeningKind::kRandom) return random_openings(game, number, plies, execution);
  const bool is_solved = first_solvable_ply(game, kMostEffortForOpening) <= plies;
  std::vector<CandidateOpening> candidates = candidate_openings(
      game, std::max(number, 8) * (is_solved ? kSolvedCandidates : kPlayedCandidates), plies,
      execution);
  if (is_solved) {
    keep_solved_close(game, candidates, execution);
  } else {
    keep_played_close(game, candidates, number, execution);
  }
  std::vector<Line> openings(number);
  for (int i = 0; i < number; ++i) openings[i] = candidates[i % candidates.size()].line;
  return openings;
}

}  // namespace boxilies
