#include "evaluate/suite/suite.h"

#include <algorithm>
#include <map>

#include "agents/players/any_game.h"
#include "agents/players/baselines.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

constexpr int kHardPositionsPerBatch = 20;

Estimate wins_kept(const Family& family, const PlayerFactory& player,
                   const ExecutionOptions& execution) {
  const int size = static_cast<int>(family.positions.size());
  std::vector<Choice> choices(size);
  PerThread<Player> players(execution, player);
  run_tasks(execution, (size - 1) / kHardPositionsPerBatch + 1, [&](int task, int thread) {
    const int first = task * kHardPositionsPerBatch;
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    for (int i = first; i < std::min(size, first + kHardPositionsPerBatch); ++i) {
      lines.push_back(family.positions[i].line);
      seeds.push_back(derive_seed(execution.seed, i));
    }
    std::ranges::copy(checked_choices(family.games.home(), players[thread], lines, seeds),
                      choices.begin() + first);
  });

  Tally kept;
  std::map<const Game*, int> numbers;
  for (int i = 0; i < size; ++i) {
    const auto& [line, margin, winning] = family.positions[i];
    const Move move = distinct_move_like(*line.game, line.state, choices[i].move);
    kept.add(static_cast<double>(std::ranges::count(winning, move)),
             numbers.try_emplace(line.game.get(), numbers.size()).first->second);
  }
  return kept.share();
}

Match match_of(const Family& family, const PlayerFactory& player,
               const ExecutionOptions& execution) {
  const PlayerFactory yardstick = player_over(
      family.games, [](const Game& game) { return alpha_beta_player(game, kDefaultNodes); });
  Match match =
      play_match(family.games, player, yardstick,
                 {.openings = OpeningKind::kGiven, .given_openings = family.openings}, execution);
  if (!match.failure.empty()) throw InputError(match.failure);
  return match;
}

}  // namespace

SuiteResult evaluate_suite(const std::function<PlayerFactory(const Games&)>& player_for,
                           const ExecutionOptions& execution) {
  SuiteResult result;
  std::vector<PlayerFactory> players;
  for (const Family& family : suite()) {
    result.families.push_back({family.name});
    try {
      players.push_back(player_for(family.games));
    } catch (const InputError& error) {
      result.families.back().skipped = error.what();
      players.emplace_back();
    }
  }
  if (std::ranges::count(result.families, "", &FamilyResult::skipped) == 0) {
    throw InputError("this player can play no family of the suite: " + result.families[0].skipped);
  }

  try {
    for (std::size_t i = 0; i < players.size(); ++i) {
      if (!players[i]) continue;
      const ExecutionOptions part = {execution.seed, execution.threads, execution.check_cancelled};
      result.families[i].keeps_win = wins_kept(suite()[i], players[i], part);
      result.families[i].match = match_of(suite()[i], players[i], part);
      if (execution.progress) execution.progress((i + 1.0) / static_cast<double>(players.size()));
    }
  } catch (const Cancelled&) {
    result.is_cut_short = true;
  }
  return result;
}

}  // namespace boxilies
