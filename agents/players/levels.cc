#include "agents/players/levels.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "agents/solver/solver.h"
#include "env/game/placement.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

// Huge hands make even a few empty cells slow to solve; the horizon is then nearer.
constexpr double kMostEffortInHorizon = 3e5;
// With a bot at hand, the solver takes over once it answers within a few milliseconds.
constexpr double kMostEffortBesideBot = 1e6;

class LevelPlayer final : public Player {
 public:
  LevelPlayer(const Game& game, const Level& level, std::unique_ptr<Player> bot,
              SolverLimits limits, std::size_t memory_bytes)
      : solver_(game, memory_bytes),
        level_(level),
        bot_(std::move(bot)),
        limits_(std::move(limits)) {}

  bool is_deterministic() const override { return false; }

  std::vector<Choice> choose(std::span<const State> states,
                             std::span<const std::uint64_t> seeds) override {
    std::vector<Choice> choices(states.size());
    std::vector<std::size_t> referred;
    std::vector<State> bot_states;
    std::vector<std::uint64_t> bot_seeds;
    for (std::size_t i = 0; i < states.size(); ++i) {
      const State& state = states[i];
      Random random(seeds[i]);
      const bool sees_through = random.uniform() < level_.insight ||
                                (count(state.empty) <= level_.horizon &&
                                 solving_effort(game(), state) <= kMostEffortInHorizon);
      if (sees_through && bot_ && solving_effort(game(), state) > kMostEffortBesideBot) {
        referred.push_back(i);
        bot_states.push_back(state);
        bot_seeds.push_back(random());
        continue;
      }
      std::vector<Temptation> moves = temptations(state, random);
      choices[i].move = sees_through ? most_tempting_best(state, moves) : most_tempting(moves);
    }
    if (referred.empty()) return choices;
    const std::vector<Choice> advice = bot_->choose(bot_states, bot_seeds);
    for (std::size_t i = 0; i < referred.size(); ++i) choices[referred[i]].move = advice[i].move;
    return choices;
  }

 private:
  struct Temptation {
    Move move;
    float appeal;
  };

  const Game& game() const { return solver_.game(); }

  static Move most_tempting(const std::vector<Temptation>& moves) {
    return std::ranges::max(moves, {}, &Temptation::appeal).move;
  }

  std::vector<Temptation> temptations(const State& state, Random& random) {
    placements_.clear();
    append_distinct_placements(game(), state, placements_);
    std::vector<Temptation> moves;
    moves.reserve(placements_.size());
    for (const Placement& placement : placements_) {
      const float gumbel = -std::log(-std::log(random.uniform()));
      auto appeal = static_cast<float>(count(placement.captures)) + level_.whim * gumbel;
      if (level_.caution > 0) {
        const int reply = solver_.most_captures(after(game(), state, placement.move));
        appeal -= level_.caution * static_cast<float>(reply);
      }
      moves.push_back({placement.move, appeal});
    }
    return moves;
  }

  Move most_tempting_best(const State& state, std::vector<Temptation>& moves) {
    std::ranges::stable_sort(moves, std::greater(), &Temptation::appeal);
    solver_.limit(limits_);
    try {
      const int best = solver_.margin(state);
      return std::ranges::find_if(moves,
                                  [&](const Temptation& tempting) {
                                    return !solver_.reaches(after(game(), state, tempting.move),
                                                            1 - best);
                                  })
          ->move;
    } catch (const SolverStopped&) {
      return moves.front().move;
    }
  }

  Solver solver_;
  Level level_;
  std::unique_ptr<Player> bot_;
  SolverLimits limits_;
  std::vector<Placement> placements_;
};

}  // namespace

std::unique_ptr<Player> make_level_player(const Game& game, const Level& level,
                                          std::unique_ptr<Player> bot, SolverLimits limits,
                                          std::size_t memory_bytes) {
  return std::make_unique<LevelPlayer>(game, level, std::move(bot), std::move(limits),
                                       memory_bytes);
}

}  // namespace boxilies
