#include "evaluate/design/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/levels.h"
#include "env/game/rules.h"
#include "env/game/symmetry.h"

namespace boxilies {
namespace {

// Beyond this, the solver would need far longer than it is given.
constexpr double kMostEffortPerSecond = 10 * kQuickEffort;
constexpr int kExpertSimulations = 16;

// The first slot with each different stone.
std::vector<int> different_slots(const Game& game, int seat) {
  std::vector<int> slots;
  std::vector<Stone> kinds;
  for (int slot = 0; slot < game.hand_size(seat); ++slot) {
    const Stone kind = canonical(game.stone(seat, slot, 0), game.spec().rotation);
    if (std::ranges::count(kinds, kind) > 0) continue;
    kinds.push_back(kind);
    slots.push_back(slot);
  }
  return slots;
}

std::vector<OpeningBoard> blank_boards(const Game& game) {
  std::vector<OpeningBoard> boards;
  for (const int slot : different_slots(game, 0)) {
    boards.push_back({slot, std::vector<OpeningCell>(game.cells())});
    for (const int cell : Members(game.open_cells())) {
      boards.back().cells[cell].turns = count(game.turns_of(game.stone(0, slot, 0)));
    }
  }
  return boards;
}

std::vector<StoneWorth> unweighed_stones(const Game& game) {
  std::vector<StoneWorth> stones;
  const bool shared = game.spec().hands[0] == game.spec().hands[1];
  for (int seat = 0; seat < (shared ? 1 : 2); ++seat) {
    for (const int slot : different_slots(game, seat)) {
      stones.push_back({slot, shared ? std::vector{0, 1} : std::vector{seat}});
    }
  }
  return stones;
}

Game with_blank_stone(const Game& game, int seat, int slot) {
  GameSpec spec = game.spec();
  spec.stone_rule = StoneRule::kFree;
  spec.hands[seat][slot].stone = {};
  return Game(std::move(spec));
}

// (one - other) * scale, for independent means.
Estimate scaled_difference(const Estimate& one, const Estimate& other, double scale) {
  if (one.samples == 0 || other.samples == 0) return {};
  const double half_width = std::hypot(one.high - one.value, other.high - other.value) * scale;
  return Estimate::around((one.value - other.value) * scale, half_width,
                          one.samples + other.samples);
}

// Each step takes a part of the time that is left, so the first answers are the surest to come.
class Judge {
 public:
  Judge(const Game& game, const DesignOptions& options, const ExecutionOptions& execution)
      : game_(game),
        options_(options),
        execution_(execution),
        deadline_(options.seconds),
        verdict_{.margin = {-largest_margin(game), largest_margin(game)}} {}

  Verdict judge() {
    if (game_.deals_stones()) {
      estimate_result(0.7);
      play_imperfectly(1);
      return verdict_;
    }
    verdict_.openings.boards = blank_boards(game_);
    verdict_.stones = unweighed_stones(game_);
    solve(0.7);
    if (!verdict_.margin.is_exact()) estimate_result(0.25);
    play_imperfectly(0.25);
    weigh_stones_by_play(0.5);
    if (!verdict_.openings.exact) estimate_openings(1);
    if (verdict_.openings.exact) weigh_stones_exactly();
    return verdict_;
  }

 private:
  std::size_t bytes_per_thread() const { return options_.solver_bytes / execution_.threads; }

  std::vector<Outcomes> run(const std::vector<Experiment>& experiments, double share) const {
    return run_experiments(experiments, options_.games, deadline_.part(share), execution_);
  }

  // The temperature varies its games.
  PlayerFactory expert(int simulations, double share) const {
    const CancelCheck check = deadline_.part(share).check(execution_);
    if (options_.expert) return options_.expert(check);
    return bot_player(master_bot(), game_,
                      {.simulations = simulations,
                       .endgame = kAutoEndgame,
                       .temperature = 1,
                       .solver_limits = {kSolverSeconds, check}});
  }

  void solve(double share) {
    const State start = game_.start();
    if (solving_effort(game_, start) > kMostEffortPerSecond * options_.seconds) return;
    Solver solver(game_, options_.solver_bytes, execution_.threads, run_on_new_threads);
    solver.limit({.check_cancelled = deadline_.part(share).check(execution_)});
    verdict_.margin = solver.solve(start).margin;
    if (!verdict_.margin.is_exact()) return;
    std::vector<OpeningBoard> boards = verdict_.openings.boards;
    try {
      for (OpeningBoard& board : boards) solve_openings(solver, board);
    } catch (const SolverStopped&) {
      return;
    }
    verdict_.openings = {true, std::move(boards)};
  }

  void solve_openings(Solver& solver, OpeningBoard& board) const {
    const int best = verdict_.margin.lower;
    for (const Move move : legal_moves(game_, game_.start())) {
      if (move.slot != board.slot) continue;
      const State next = after(game_, game_.start(), move);
      if (best > 0 && !solver.reaches(next, 0)) {
        ++board.cells[move.cell].winning;
      } else if (best >= 0 && !solver.reaches(next, 1)) {
        ++board.cells[move.cell].drawing;
      }
    }
  }

  void estimate_result(double share) {
    if (game_.deals_stones() && first_solvable_ply(game_) == 0) {
      verdict_.estimate = {"perfect",
                           run({solved_deals_experiment(game_, bytes_per_thread())}, share)[0]};
    } else {
      verdict_.estimate = {
          "expert",
          run({self_play_experiment(game_, expert(kExpertSimulations, share))}, share)[0]};
    }
  }

  void play_imperfectly(double share) {
    // The first two are about ten times as quick.
    std::vector<Experiment> experiments = {self_play_experiment(game_, random_player(game_)),
                                           self_play_experiment(game_, greedy_player(game_)),
                                           careful_experiment(game_)};
    experiments[0].batch = experiments[1].batch = std::min(50, 10 * experiments[2].batch);
    const std::vector<Outcomes> outcomes = run(experiments, share);
    verdict_.imperfect_play = {
        {"random", outcomes[0]}, {"greedy", outcomes[1]}, {"careful", outcomes[2]}};
  }

  // Openings that are images of one another share their games.
  void estimate_openings(double share) {
    const std::vector<Symmetry> symmetries = symmetries_of(game_);
    const PlayerFactory bare_expert =
        expert(0, share);  // There are many openings to share the time.
    std::map<int, std::size_t> experiment_of_action;
    std::vector<Experiment> experiments;
    std::vector<std::pair<OpeningCell*, std::size_t>> sources;
    for (OpeningBoard& board : verdict_.openings.boards) {
      for (const int cell : Members(game_.open_cells())) {
        int least = game_.action_count();
        for (const Symmetry& symmetry : symmetries) {
          const Move image = transformed(game_, symmetry, 0, {board.slot, 0, cell});
          least = std::min(least, game_.action_of({image.slot, 0, image.cell}));
        }
        if (experiment_of_action.emplace(least, experiments.size()).second) {
          experiments.push_back(self_play_experiment(game_, bare_expert, game_.move_of(least)));
        }
        sources.emplace_back(&board.cells[cell], experiment_of_action[least]);
      }
    }
    const std::vector<Outcomes> outcomes = run(experiments, share);
    for (const auto& [cell, source] : sources) cell->score = outcomes[source].score();
  }

  void weigh_stones_by_play(double share) {
    std::vector<Experiment> experiments;
    for (const StoneWorth& stone : verdict_.stones) {
      for (const int seat : stone.seats) {
        experiments.push_back(careful_experiment(with_blank_stone(game_, seat, stone.slot)));
      }
    }
    const std::vector<Outcomes> outcomes = run(experiments, share);
    const Estimate usual = verdict_.imperfect_play.back().outcomes.mean_margin();
    auto next = outcomes.begin();
    for (StoneWorth& stone : verdict_.stones) {
      std::array<Estimate, 2> blank_for = {usual, usual};
      for (const int seat : stone.seats) blank_for[seat] = next++->mean_margin();
      stone.by_play = scaled_difference(blank_for[1], blank_for[0],
                                        1 / static_cast<double>(stone.seats.size()));
    }
  }

  void weigh_stones_exactly() {
    run_tasks(execution_, 2 * static_cast<int>(verdict_.stones.size()),
              [&](int task, int /*thread*/) {
                StoneWorth& stone = verdict_.stones[task / 2];
                const int seat = task % 2;
                if (std::ranges::count(stone.seats, seat) == 0) return;
                Solver solver(with_blank_stone(game_, seat, stone.slot), bytes_per_thread());
                solver.limit({.check_cancelled = deadline_.check(execution_)});
                const Bounds blank = solver.solve(solver.game().start()).margin;
                if (!blank.is_exact()) return;
                stone.exact[seat] = (verdict_.margin.lower - blank.lower) * (seat == 0 ? 1 : -1);
              });
  }

  const Game& game_;
  const DesignOptions& options_;
  const ExecutionOptions& execution_;
  Deadline deadline_;
  Verdict verdict_;
};

}  // namespace

int Openings::total(int OpeningCell::* counted) const {
  int sum = 0;
  for (const OpeningBoard& board : boards) {
    for (const OpeningCell& cell : board.cells) sum += cell.*counted;
  }
  return sum;
}

Verdict judge_design(const Game& game, const DesignOptions& options,
                     const ExecutionOptions& execution) {
  return Judge(game, options, execution).judge();
}

Experiment careful_experiment(const Game& game) {
  return self_play_experiment(game, level_player(game, kCareful));
}

}  // namespace boxilies
