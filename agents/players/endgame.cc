#include "agents/players/endgame.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

class EndgamePlayer final : public Player {
 public:
  EndgamePlayer(const Game& game, const PlayerFactory& player, PlayerOptions options)
      : solver_(game, options.ending_bytes()), player_(player()), options_(std::move(options)) {
    // If the solver fails, the player has the other half.
    if (options_.seconds) options_.solver_limits.seconds = *options_.seconds / 2;
  }
  bool is_deterministic() const override { return player_->is_deterministic(); }
  int largest_batch() const override { return player_->largest_batch(); }

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    std::vector<Choice> choices(lines.size());
    SubBatch unsolved;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Stopwatch stopwatch;
      if (const std::optional<Choice> exact = solved(lines[i].state)) {
        choices[i] = *exact;
      } else if (options_.seconds) {
        player_->deduct(stopwatch.seconds());
        choices[i] = player_->choose_one(lines[i], seeds[i]);
      } else {
        unsolved.add(i, lines[i], seeds[i]);
      }
    }
    unsolved.ask(*player_, choices);
    return choices;
  }

 private:
  bool is_endgame(const State& state) const {
    const int cells = options_.endgame_cells();
    if (cells != kAutoEndgame) return count(state.empty) <= cells;
    const double budget = options_.seconds ? *options_.seconds / 4
                                           : (options_.simulations + 1) * kSecondsPerSimulation;
    return solving_seconds(solver_.game(), state) <= budget;
  }

  std::optional<Choice> solved(const State& state) {
    if (!is_endgame(state) || solving_effort(solver_.game(), state) > kHopelessEffort) return {};
    solver_.limit(options_.solver_limits);
    try {
      const int best = solver_.margin(state);
      return Choice{solver_.first_reaching(state, legal_moves(solver_.game(), state), best),
                    Value::exact(best), true};
    } catch (const SolverStopped&) {
      return {};
    }
  }

  Solver solver_;
  std::unique_ptr<Player> player_;
  PlayerOptions options_;
};

}  // namespace

PlayerFactory with_endgame(const Game& game, PlayerFactory player, const PlayerOptions& options) {
  if (options.endgame_cells() == 0) return player;
  return factory_of<EndgamePlayer>(game, player, options);
}

}  // namespace boxilies
