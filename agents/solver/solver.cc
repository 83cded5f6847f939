#include "agents/solver/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/solver/team.h"
#include "env/game/rules.h"

namespace boxilies {

Solver::Solver(const Game& game, std::size_t memory_bytes, int threads, RunThreads run_threads)
    : team_(std::make_unique<solving::Team>(game, memory_bytes, threads, std::move(run_threads))) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

const Game& Solver::game() const { return team_->game(); }
void Solver::limit(SolverLimits limits) { team_->limit(std::move(limits)); }
std::uint64_t Solver::nodes() const { return team_->nodes(); }

Solution Solver::solve(const State& state) {
  Bounds& bounds = team_->progress().margin = obvious_margin(state);
  std::optional<Move> best;
  try {
    narrow(state, margin_without_captures(game(), state), bounds, &best);
    // Without a best move by now, every move gets the lowest margin possible.
    if (!best && !state.is_over()) best = legal_moves(game(), state).front();
  } catch (const SolverStopped&) {
    return {bounds, best};
  }
  return {bounds, best};
}

Solution Solver::solve_all(const State& state) {
  Solution solution = solve(state);
  if (state.is_over()) return solution;
  for (const Move move : legal_moves(game(), state)) {
    const State next = after(game(), state, move);
    Bounds reply = obvious_margin(next);
    reply.lower = std::max(reply.lower, -solution.margin.upper);
    if (move == solution.best) reply.upper = std::min(reply.upper, -solution.margin.lower);
    try {
      narrow(next, reply.lower, reply);
      solution.moves.push_back({move, -reply});
    } catch (const SolverStopped&) {
      solution.moves.push_back({move, -reply});
    }
  }
  return solution;
}

int Solver::margin(const State& state) {
  Bounds& bounds = team_->progress().margin = obvious_margin(state);
  narrow(state, margin_without_captures(game(), state), bounds);
  return bounds.lower;
}

bool Solver::reaches(const State& state, int wanted) {
  if (state.is_over()) return boxilies::margin(game(), state) >= wanted;
  const int beyond = largest_margin(game()) + 1;
  const int rise = std::clamp(wanted, -beyond, beyond) - margin_without_captures(game(), state);
  return team_->gains(state, (rise + 1) >> 1);  // Half, rounded up.
}

Move Solver::first_reaching(const State& state, std::span<const Move> moves, int wanted) {
  return *std::ranges::find_if(
      moves, [&](Move move) { return !reaches(after(game(), state, move), 1 - wanted); });
}

std::vector<Move> Solver::best_line(State state) {
  std::vector<Move> line;
  for (int wanted = margin(state); !state.is_over(); wanted = -wanted) {
    line.push_back(move_reaching(state, wanted));
    play(game(), state, line.back());
  }
  return line;
}

int Solver::most_captures(const State& state) { return team_->at(state).most_captures(); }

Bounds Solver::obvious_margin(const State& state) {
  const int base = margin_without_captures(game(), state);
  if (state.is_over()) return {base, base};
  const Bounds gain = team_->at(state).obvious_gain();
  return {base + 2 * gain.lower, base + 2 * gain.upper};
}

Move Solver::move_reaching(const State& state, int wanted) {
  return first_reaching(state, team_->at(state).moves(), wanted);
}

// Margins go in steps of two. A small position is settled soonest by testing outwards from the
// guess. A large one may never be, so its bounds close in from whichever end has been cheaper.
void Solver::narrow(const State& state, int guess, Bounds& bounds, std::optional<Move>* best) {
  const bool from_the_ends = solving_effort(game(), state) > kQuickEffort;
  std::uint64_t cost_below = 0;
  std::uint64_t cost_above = 0;
  while (!bounds.is_exact()) {
    const bool below = cost_below <= cost_above;
    if (from_the_ends) guess = below ? bounds.lower : bounds.upper;
    const int wanted = std::clamp(guess, bounds.lower + 2, bounds.upper);
    const std::uint64_t nodes_before = nodes();
    const bool reached = reaches(state, wanted);
    if (reached && best != nullptr) *best = move_reaching(state, wanted);
    bounds = reached ? Bounds{wanted, bounds.upper} : Bounds{bounds.lower, wanted - 2};
    (below ? cost_below : cost_above) += nodes() - nodes_before + 1;
  }
}

double solving_effort(const Game& game, const State& state) {
  double lines = 1;
  for (int later = 0; later < 2; ++later) {
    const Bits hand = later == 0 ? state.my_hand : state.their_hand;
    std::vector<Stone> kinds;
    double options = 0;
    for (const int slot : Members(hand)) {
      const Stone kind =
          canonical(game.stone(state.seat() ^ later, slot, state.deal), game.spec().rotation);
      if (std::ranges::count(kinds, kind) > 0) continue;
      kinds.push_back(kind);
      options += count(game.turns_of(kind));
    }
    double stones = count(hand);
    for (int empties = count(state.empty) - later; empties > 0; empties -= 2) {
      lines *= empties * options * std::min(1.0, stones-- / static_cast<double>(kinds.size()));
    }
  }
  return std::sqrt(lines);  // What alpha-beta leaves of them at best.
}

// A fit to 2,000 positions of random games. Empty cells that touch give each other lines to think
// of, so regions that are cut off from each other come within reach a move or two sooner.
double solving_seconds(const Game& game, const State& state) {
  int contacts = 0;
  for (const int cell : Members(state.empty)) {
    contacts += count(game.neighbours(cell) & state.empty);
  }
  return 1e-7 * std::exp(0.644 * count(state.empty) + 0.089 * contacts +
                         0.218 * std::log(solving_effort(game, state)));
}

int first_solvable_ply(const Game& game, double effort) {
  constexpr int kSampleGames = 8;
  std::vector<double> mean_log_effort(game.length());
  Random random;
  for (int sample = 0; sample < kSampleGames; ++sample) {
    for (State state = game.start(random); !state.is_over();) {
      mean_log_effort[state.ply] += std::log(solving_effort(game, state)) / kSampleGames;
      play(game, state, random_move(game, state, random));
    }
  }
  int ply = game.length() - 1;
  while (ply > 0 && mean_log_effort[ply - 1] <= std::log(effort)) --ply;
  return ply;
}

}  // namespace boxilies
