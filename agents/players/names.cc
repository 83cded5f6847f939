#include "agents/players/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "agents/network/bot_file.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/levels.h"
#include "env/base/error.h"
#include "env/base/text.h"
#include "env/io/game_file.h"

namespace boxilies {
namespace {

constexpr std::string_view kRolloutPrefix = "rollout:";

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> names = {"random", "greedy", "perfect", "easy",
                                                 "medium", "hard",   "careful"};
  return names;
}

Weights load_named_bot(const std::string& name) {
  std::error_code unreadable;
  if (std::filesystem::exists(name, unreadable) || unreadable) return load_bot(name);
  const std::optional<std::string> nearest = nearest_word(name, built_in_names());
  throw InputError(fmt::format("{} is no player, bot file or run folder; {}", in_quotes(name),
                               nearest ? "did you mean " + in_quotes(*nearest) + "?"
                                       : fmt::format("the players are {} and rollout:N",
                                                     fmt::join(built_in_names(), ", "))));
}

PlayerFactory named_bot(const std::string& name, const Weights& weights, const Game& game,
                        const PlayerOptions& options) {
  try {
    return bot_player(weights, game, options.simulations);
  } catch (const InputError& error) {
    throw InputError(error.cause, {name});
  }
}

}  // namespace

bool names_bot(const std::string& name) {
  return std::ranges::count(built_in_names(), name) == 0 && !name.starts_with(kRolloutPrefix);
}

PlayerFactory named_player(const std::string& name, const Game& game,
                           const PlayerOptions& options) {
  if (name == "random") return random_player(game);
  if (name == "greedy") return greedy_player(game);
  if (name == "perfect") return perfect_player(game, options.solver_limits, options.solver_bytes);
  if (name.starts_with(kRolloutPrefix)) {
    const auto rollouts = parse_whole_number(name.substr(kRolloutPrefix.size()));
    if (!rollouts || *rollouts < 1 || *rollouts > kMaxSimulations) {
      throw InputError(
          fmt::format("'{}': N in rollout:N is a number from 1 to {}", name, kMaxSimulations));
    }
    return rollout_player(game, static_cast<int>(*rollouts));
  }
  if (const Level* const level = level_named(name)) {
    const PlayerFactory bot =
        options.bot ? named_bot(*options.bot, load_bot(*options.bot), game, options) : nullptr;
    return level_player(game, *level, bot, options.solver_limits, options.solver_bytes);
  }
  return named_bot(name, load_named_bot(name), game, options);
}

Game game_for(const std::optional<std::string>& game, std::span<const std::string> players,
              const PlayerOptions& options) {
  if (game) return load_game(*game);
  const auto bot = std::ranges::find_if(players, names_bot);
  if (bot != players.end()) return Game(load_named_bot(*bot).game);
  return options.bot ? Game(load_bot(*options.bot).game) : Game();
}

}  // namespace boxilies
