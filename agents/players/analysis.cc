#include "agents/players/analysis.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "agents/players/bot.h"
#include "agents/solver/solver.h"
#include "env/game/placement.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

// Beyond this the solver won't finish while a person waits, so it isn't started.
constexpr double kEffortBeyondHints = 50 * kQuickEffort;
// For all the moves of one position together.
constexpr int kAnalysisSimulations = 4000;

// For unfinished lines. Where the simulations don't go round, each gets the network's bare value.
std::vector<float> estimated_margins(const Game& game, const std::vector<Line>& lines,
                                     const Weights& bot, const CancelCheck& check_cancelled) {
  const int simulations = kAnalysisSimulations / static_cast<int>(lines.size());
  std::vector<float> margins;
  if (simulations < 2) {
    std::vector<Query> queries(lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i) queries[i].state = &lines[i].state;
    evaluators_of(bot, game)()->evaluate(queries);
    for (const Query& query : queries) margins.push_back(query.value.margin);
    return margins;
  }
  PlayerOptions options = {.simulations = simulations, .endgame = kAutoEndgame};
  options.solver_limits.check_cancelled = check_cancelled;
  const auto player = bot_player(bot, game, options)();
  for (const Choice& choice : player->choose(lines, std::vector<std::uint64_t>(lines.size()))) {
    margins.push_back(choice.value.value_or(Value()).margin);
  }
  return margins;
}

// Moves with the same future share one estimate.
std::vector<RatedMove> estimated_moves(const Game& game, const State& state,
                                       const std::vector<Move>& moves, const Weights& bot,
                                       const CancelCheck& check_cancelled) {
  std::map<std::tuple<Stone, int, int, Stone>, std::size_t> futures;
  std::vector<Line> next_lines;
  std::vector<std::size_t> future_of;
  for (const Move move : moves) {
    const Placement placement = placement_of(game, state, move);
    const Stone kind = canonical(game.my_stone(state, move.slot), game.spec().rotation);
    const auto [future, is_new] = futures.try_emplace(
        {kind, move.cell, placement.captures, placement.exposed}, next_lines.size());
    if (is_new) next_lines.push_back({.state = after(game, state, move)});
    future_of.push_back(future->second);
  }
  const std::vector<float> replies = estimated_margins(game, next_lines, bot, check_cancelled);
  std::vector<RatedMove> rated(moves.size());
  for (std::size_t i = 0; i < moves.size(); ++i) rated[i] = {moves[i], -replies[future_of[i]]};
  return rated;
}

// Empty unless the solver settles every move.
std::vector<RatedMove> exact_moves(const Game& game, const State& state,
                                   const AnalysisOptions& options) {
  if (solving_effort(game, state) > kEffortBeyondHints) return {};
  Solver solver(game, options.solver_bytes);
  // The last move takes no time, and leaves nothing to estimate.
  if (count(state.empty) > 1) solver.limit({options.solver_seconds, options.check_cancelled});
  std::vector<RatedMove> rated;
  for (const SolvedMove& solved : solver.solve_all(state).moves) {
    if (!solved.margin.is_exact()) return {};
    rated.push_back({solved.move, static_cast<float>(solved.margin.lower)});
  }
  return rated;
}

}  // namespace

bool Review::is_mistake() const {
  const auto outcome = [](float margin) { return sign(static_cast<int>(std::lround(margin))); };
  return outcome(played.margin) < outcome(best.margin) && is_costly();
}

Analysis analyse(const Game& game, const State& state, const Weights& bot,
                 const AnalysisOptions& options) {
  Analysis analysis{true, exact_moves(game, state, options)};
  if (analysis.moves.empty()) {
    analysis = {false, estimated_moves(game, state, legal_moves(game, state), bot,
                                       options.check_cancelled)};
  }
  std::ranges::stable_sort(analysis.moves, std::greater(), &RatedMove::margin);
  return analysis;
}

std::optional<Review> exact_review(Solver& solver, const State& state, Move move, double seconds,
                                   const CancelCheck& check_cancelled) {
  const Game& game = solver.game();
  if (solving_effort(game, state) > kEffortBeyondHints) return std::nullopt;
  // The last move takes no time, and leaves nothing to estimate.
  solver.limit({count(state.empty) > 1 ? seconds : INFINITY, check_cancelled});
  try {
    const int played = -solver.margin(after(game, state, move));
    const int best = solver.margin(state);
    const Move better =
        best == played ? move : solver.first_reaching(state, legal_moves(game, state), best);
    return Review{true, {move, static_cast<float>(played)}, {better, static_cast<float>(best)}};
  } catch (const SolverStopped&) {
    return std::nullopt;
  }
}

// The best of many rough estimates is flattered by luck, so the leaders get a second, closer look.
Review estimated_review(const Game& game, const State& state, Move move, const Weights& bot,
                        const CancelCheck& check_cancelled) {
  constexpr std::size_t kLeaders = 8;
  std::vector<RatedMove> rough =
      estimated_moves(game, state, legal_moves(game, state), bot, check_cancelled);
  std::ranges::stable_sort(rough, std::greater(), &RatedMove::margin);
  // Moves with one future have one estimate, and would fill the list.
  const auto same = [](RatedMove one, RatedMove other) { return one.margin == other.margin; };
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 can't compile libstdc++'s subrange.
  rough.erase(std::unique(rough.begin(), rough.end(), same), rough.end());
  std::vector<Move> moves = {move};
  for (std::size_t i = 0; i < std::min(kLeaders, rough.size()); ++i) moves.push_back(rough[i].move);
  const std::vector<RatedMove> rated = estimated_moves(game, state, moves, bot, check_cancelled);
  return {false, rated.front(), std::ranges::max(rated, {}, &RatedMove::margin)};
}

Review review_move(const Game& game, const State& state, Move move, const Weights& bot,
                   const AnalysisOptions& options) {
  Solver solver(game, options.solver_bytes);
  const std::optional<Review> exact =
      exact_review(solver, state, move, options.solver_seconds, options.check_cancelled);
  return exact ? *exact : estimated_review(game, state, move, bot, options.check_cancelled);
}

}  // namespace boxilies
