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

// Huge hands make even a few empty cells slow to solve; the endgame is then shorter.
constexpr double kMostEffortInEndgame = 3e5;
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

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    std::vector<Choice> choices(lines.size());
    std::vector<std::size_t> delegated;
    std::vector<Line> bot_lines;
    std::vector<std::uint64_t> bot_seeds;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const State& state = lines[i].state;
      Random random(seeds[i]);
      const bool plays_exactly = random.uniform() < level_.exact_share ||
                                 (count(state.empty) <= level_.endgame &&
                                  solving_effort(game(), state) <= kMostEffortInEndgame);
      if (plays_exactly && bot_ && solving_effort(game(), state) > kMostEffortBesideBot) {
        delegated.push_back(i);
        bot_lines.push_back(lines[i]);
        bot_seeds.push_back(random());
        continue;
      }
      std::vector<ScoredMove> moves = scored_moves(state, random);
      choices[i].move =
          plays_exactly ? highest_scored_optimal(state, moves) : highest_scored(moves);
    }
    if (delegated.empty()) return choices;
    const std::vector<Choice> given = bot_->choose(bot_lines, bot_seeds);
    for (std::size_t i = 0; i < delegated.size(); ++i) choices[delegated[i]].move = given[i].move;
    return choices;
  }

 private:
  struct ScoredMove {
    Move move;
    float score;
  };

  const Game& game() const { return solver_.game(); }

  static Move highest_scored(const std::vector<ScoredMove>& moves) {
    return std::ranges::max(moves, {}, &ScoredMove::score).move;
  }

  std::vector<ScoredMove> scored_moves(const State& state, Random& random) {
    placements_.clear();
    append_distinct_placements(game(), state, placements_);
    std::vector<ScoredMove> moves;
    moves.reserve(placements_.size());
    for (const Placement& placement : placements_) {
      const float gumbel = -std::log(-std::log(random.uniform()));
      auto score = static_cast<float>(count(placement.captures)) + level_.noise * gumbel;
      if (level_.reply_weight > 0) {
        const int reply = solver_.most_captures(after(game(), state, placement.move));
        score -= level_.reply_weight * static_cast<float>(reply);
      }
      moves.push_back({placement.move, score});
    }
    return moves;
  }

  Move highest_scored_optimal(const State& state, std::vector<ScoredMove>& moves) {
    std::ranges::stable_sort(moves, std::greater(), &ScoredMove::score);
    solver_.limit(limits_);
    try {
      const int best = solver_.margin(state);
      return std::ranges::find_if(moves,
                                  [&](const ScoredMove& scored) {
                                    return !solver_.reaches(after(game(), state, scored.move),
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

const Level* level_named(std::string_view name) {
  for (const Level& level : kLevels) {
    if (name == level.name) return &level;
  }
  return name == kCareful.name ? &kCareful : nullptr;
}

bool needs_bot(const Level& level, const Game& game) {
  return level.exact_share > 0 && first_solvable_ply(game) > 0;
}

PlayerFactory level_player(const Game& game, const Level& level, PlayerFactory bot,
                           const SolverLimits& limits, std::size_t memory_bytes) {
  if (!needs_bot(level, game)) {
    bot = nullptr;
  } else if (!bot) {
    throw InputError("this board is beyond the solver, so '" + std::string(level.name) +
                     "' needs a trained bot to consult: give --bot");
  }
  return [=] {
    return std::make_unique<LevelPlayer>(game, level, bot ? bot() : nullptr, limits, memory_bytes);
  };
}

}  // namespace boxilies
