#include "agents/solver/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/solver/alpha_beta.h"
#include "env/game/rules.h"

namespace boxilies {

Solver::Solver(const Game& game, std::size_t memory_bytes)
    : search_(std::make_unique<solving::AlphaBeta>(game, memory_bytes)) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

const Game& Solver::game() const { return search_->game(); }
void Solver::limit(SolverLimits limits) { search_->limit(std::move(limits)); }
std::uint64_t Solver::nodes() const { return search_->progress().nodes; }

Solution Solver::solve(const State& state) {
  Bounds& bounds = search_->progress().margin = search_->obvious_margin(state);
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
    Bounds reply = search_->obvious_margin(next);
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
  Bounds& bounds = search_->progress().margin = search_->obvious_margin(state);
  narrow(state, margin_without_captures(game(), state), bounds);
  return bounds.lower;
}

bool Solver::reaches(const State& state, int wanted) {
  if (state.is_over()) return boxilies::margin(game(), state) >= wanted;
  const int beyond = largest_margin(game()) + 1;
  return search_->reaches(state, std::clamp(wanted, -beyond, beyond));
}

Move Solver::first_reaching(const State& state, std::span<const Move> moves, int wanted) {
  return *std::ranges::find_if(
      moves, [&](Move move) { return !reaches(after(game(), state, move), 1 - wanted); });
}

std::vector<Move> Solver::best_line(State state) {
  std::vector<Move> line;
  for (int wanted = margin(state); !state.is_over(); wanted = -wanted) {
    line.push_back(search_->move_reaching(state, wanted).value());
    play(game(), state, line.back());
  }
  return line;
}

int Solver::most_captures(const State& state) { return search_->most_captures(state); }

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
    bool reached = false;
    if (best == nullptr) {
      reached = search_->reaches(state, wanted);
    } else if (const std::optional<Move> move = search_->move_reaching(state, wanted)) {
      reached = true;
      *best = move;
    }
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

// A fit to 7,000 positions of random games. Empty cells that touch give each other lines to think
// of, so regions that are cut off from each other come within reach a move or two sooner.
double solving_seconds(const Game& game, const State& state) {
  int contacts = 0;
  for (const int cell : Members(state.empty)) {
    contacts += count(game.neighbours(cell) & state.empty);
  }
  return 6.3e-8 * std::exp(0.7 * count(state.empty) + 0.105 * contacts +
                           0.265 * std::log(solving_effort(game, state)));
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
