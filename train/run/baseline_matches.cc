#include "train/run/baseline_matches.h"

#include <algorithm>

#include "agents/network/bot.h"
#include "agents/players/names.h"

namespace boxilies {

std::vector<BaselineMatch> play_baselines(const Weights& weights, int threads) {
  const Game game(weights.game);
  const PlayerFactory bot = bot_player(weights, game, kBaselineSimulations);
  // The opponents vary the games by themselves. Random openings would hand out lost positions.
  const MatchOptions options{.games = game.length() <= 16 ? 100 : 20, .opening_plies = 0};
  std::vector<BaselineMatch> matches;
  for (const char* const opponent : {"random", "greedy", "rollout:400"}) {
    matches.push_back({opponent, play_match(game, bot, named_player(opponent, game), options,
                                            {.threads = threads})});
  }
  return matches;
}

}  // namespace boxilies
