#include "agents/players/levels.h"

#include <algorithm>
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
    SubBatch for_bot;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const State& state = lines[i].state;
      Random random(seeds[i]);
      const bool plays_exactly = random.uniform() < level_.exact_share ||
                                 (count(state.empty) <= level_.endgame &&
                                  solving_effort(game(), state) <= kMostEffortInEndgame);
      if (plays_exactly && bot_ && solving_effort(game(), state) > kMostEffortBesideBot) {
        for_bot.add(i, lines[i], random());
        continue;
      }
      std::vector<ScoredMove> moves = scored_moves(state, random);
      choices[i].move =
          plays_exactly ? highest_scored_optimal(state, moves) : highest_scored(moves);
    }
    if (bot_) for_bot.ask(*bot_, choices);
    // A view of only some positions would mislead.
    for (Choice& choice : choices) choice.value.reset();
    return choices;
  }

  int largest_batch() const override { return bot_ ? bot_->largest_batch() : INT_MAX; }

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
      auto score = static_cast<float>(count(placement.captures)) + level_.noise * random.gumbel();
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
    std::vector<Move> ranked(moves.size());
    std::ranges::transform(moves, ranked.begin(), &ScoredMove::move);
    solver_.limit(limits_);
    try {
      return solver_.first_reaching(state, ranked, solver_.margin(state));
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
  return level.exact_share > 0 && first_solvable_ply(game, kSmallGameEffort) > 0;
}

PlayerFactory level_player(const Game& game, const Level& level, PlayerFactory bot,
                           const SolverLimits& limits, std::size_t memory_bytes) {
  if (!needs_bot(level, game)) {
    bot = nullptr;
  } else if (!bot) {
    throw InputError("this board is beyond the solver, so '" + std::string(level.name) +
                     "' needs a trained bot to consult");
  }
  return [=] {
    return std::make_unique<LevelPlayer>(game, level, bot ? bot() : nullptr, limits, memory_bytes);
  };
}

}  // namespace boxilies
