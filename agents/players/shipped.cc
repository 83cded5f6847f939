#include "agents/players/shipped.h"

#include <tuple>
#include <utility>

#include "agents/players/bot.h"

namespace boxilies {

ShippedPlayer::ShippedPlayer(const Weights& bot, Game game) : bot_(&bot), game_(std::move(game)) {
  check_can_play(bot, game_);
}

Choice ShippedPlayer::choose(const Line& line, const PlayerOptions& options, std::uint64_t seed) {
  return ask(line, nullptr, options, seed);
}

Choice ShippedPlayer::choose(const Line& line, const Level& level, const PlayerOptions& options,
                             std::uint64_t seed) {
  return ask(line, &level, {.memory_bytes = options.memory_bytes}, seed);
}

Choice ShippedPlayer::ask(const Line& line, const Level* level, const PlayerOptions& options,
                          std::uint64_t seed) {
  const auto settings = [](const PlayerOptions& of) {
    return std::tie(of.simulations, of.seconds, of.endgame, of.usual_endgame, of.temperature,
                    of.memory_bytes);
  };
  // Taken out, so that a player which fails in mid-search is not asked again.
  std::unique_ptr<Player> player = std::move(player_);
  if (!player || level != level_ || settings(options) != settings(options_)) {
    const PlayerFactory searcher = bot_player(*bot_, game_, options);
    player = level != nullptr ? level_player(game_, *level, searcher, {}, options.solver_bytes())()
                              : searcher();
    level_ = level;
    options_ = options;
  }
  const Choice choice = player->choose_one(line, derive_seed(seed, line.state.ply));
  player_ = std::move(player);
  return choice;
}

}  // namespace boxilies
