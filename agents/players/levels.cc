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
      // By a number of its own, so that a style plays alike in every level.
      const bool is_stronger = Random(scramble(seeds[i])).uniform() < level_.stronger_share;
      const Style& style = is_stronger ? level_.stronger : level_.weaker;
      if (style.is_random) {
        choices[i].move = random_move(game(), state, random);
        continue;
      }
      const bool plays_exactly = random.uniform() < style.exact_share ||
                                 (count(state.empty) <= style.endgame &&
                                  solving_effort(game(), state) <= kMostEffortInEndgame);
      if (plays_exactly && bot_ && solving_effort(game(), state) > kMostEffortBesideBot) {
        for_bot.add(i, lines[i], random());
        continue;
      }
      std::vector<ScoredMove> moves = scored_moves(style, state, random);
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

  std::vector<ScoredMove> scored_moves(const Style& style, const State& state, Random& random) {
    placements_.clear();
    append_distinct_placements(game(), state, placements_);
    std::vector<ScoredMove> moves;
    moves.reserve(placements_.size());
    for (const Placement& placement : placements_) {
      auto score = static_cast<float>(count(placement.captures)) + style.noise * random.gumbel();
      if (style.reply_weight > 0) {
        const int reply = solver_.most_captures(after(game(), state, placement.move));
        score -= style.reply_weight * static_cast<float>(reply);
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

Level level_at(double place) {
  if (!(place >= 0 && place <= 1)) throw InputError("a level is a number from 0 to 1");
  constexpr NamedLevel kTop = {"", 1, {0.9F, 0.1F, 5, 1}};
  NamedLevel below = {"", 0, {.is_random = true}};
  for (const NamedLevel& above : {kLevels[0], kLevels[1], kLevels[2], kTop}) {
    // A caller's 0.35 may have been a float.
    if (static_cast<float>(place) == static_cast<float>(below.place)) break;
    if (static_cast<float>(place) < static_cast<float>(above.place)) {
      const double share = (place - below.place) / (above.place - below.place);
      return {below.style, above.style, static_cast<float>(share)};
    }
    below = above;
  }
  return Level::of(below.style);
}

std::optional<Level> level_named(std::string_view name) {
  for (const NamedLevel& level : kLevels) {
    if (name == level.name) return Level::of(level.style);
  }
  return name == kCarefulName ? std::optional(kCareful) : std::nullopt;
}

bool needs_bot(const Level& level, const Game& game) {
  return level.stronger.exact_share > 0 && first_solvable_ply(game, kSmallGameEffort) > 0;
}

PlayerFactory level_player(const Game& game, const Level& level, PlayerFactory bot,
                           const SolverLimits& limits, std::size_t memory_bytes) {
  if (!needs_bot(level, game)) {
    bot = nullptr;
  } else if (!bot) {
    throw InputError(
        "this board is beyond the solver, so the level needs a trained bot to consult");
  }
  return [=] {
    return std::make_unique<LevelPlayer>(game, level, bot ? bot() : nullptr, limits, memory_bytes);
  };
}

}  // namespace boxilies
