#include <algorithm>
#include <utility>
#include <vector>

#include "agents/players/baselines.h"
#include "agents/solver/solver.h"
#include "env/game/placement.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

// Weighing traps means solving every reply to every best move.
constexpr double kMostEffortForTraps = 2e6;

class PerfectPlayer final : public OneByOnePlayer {
 public:
  PerfectPlayer(const Game& game, SolverLimits limits, std::size_t memory_bytes)
      : solver_(game, memory_bytes), limits_(std::move(limits)) {}
  bool is_deterministic() const override { return true; }

 private:
  Choice decide(const Line& line, Random& /*random*/) override {
    const State& state = line.state;
    const Game& game = solver_.game();
    const double effort = solving_effort(game, state);
    if (effort > kHopelessEffort) throw SolverStopped();
    solver_.limit(limits_);
    const int best = solver_.margin(state);
    const bool sets_traps = effort <= kMostEffortForTraps;
    std::vector<Placement> placements;
    append_distinct_placements(game, state, placements);
    std::vector<Move> moves;
    for (const Placement& placement : placements) {
      if (solver_.reaches(after(game, state, placement.move), 1 - best)) continue;
      moves.push_back(placement.move);
      if (!sets_traps) break;
    }
    if (best < 0) keep_trickiest(state, 1, moves);
    if (best < 0 && best % 2 == 0) keep_trickiest(state, 0, moves);
    keep_trickiest(state, best + 1, moves);
    return {moves.front(), Value::exact(best), true};
  }

  // Keeps the moves after which the most replies let the mover reach `wanted`.
  void keep_trickiest(const State& state, int wanted, std::vector<Move>& moves) {
    if (moves.size() == 1 || count(state.empty) == 1) return;
    const Game& game = solver_.game();
    std::vector<Move> kept;
    int fewest_sound = game.action_count();
    for (const Move move : moves) {
      const State next = after(game, state, move);
      int sound = 0;
      for (const Move reply : legal_moves(game, next)) {
        if (!solver_.reaches(after(game, next, reply), wanted) && ++sound > fewest_sound) break;
      }
      if (sound < fewest_sound) kept.clear();
      if (sound <= fewest_sound) kept.push_back(move);
      fewest_sound = std::min(fewest_sound, sound);
    }
    moves = std::move(kept);
  }

  Solver solver_;
  SolverLimits limits_;
};

}  // namespace

PlayerFactory perfect_player(const Game& game, const SolverLimits& limits,
                             std::size_t memory_bytes) {
  return factory_of<PerfectPlayer>(game, limits, memory_bytes);
}

}  // namespace boxilies
