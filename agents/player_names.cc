#include "agents/player_names.h"

#include <fmt/format.h>

#include <filesystem>

#include "agents/baselines.h"
#include "agents/solver/perfect_player.h"
#include "env/file/game_file.h"
#include "env/file/text.h"

namespace boxilies {
namespace {

constexpr std::string_view kRolloutPrefix = "rollout:";

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> names = {"random", "greedy", "perfect"};
  return names;
}

}  // namespace

bool names_bot(const std::string& name) {
  return std::ranges::count(built_in_names(), name) == 0 && !name.starts_with(kRolloutPrefix);
}

PlayerFactory named_player(const std::string& name, const Game& game,
                           const PlayerOptions& options) {
  if (name == "random") return [game] { return make_random_player(game); };
  if (name == "greedy") return [game] { return make_greedy_player(game); };
  if (name == "perfect") {
    return [game, options] {
      return make_perfect_player(game, options.solver_limits, options.solver_bytes);
    };
  }
  if (name.starts_with(kRolloutPrefix)) {
    const auto rollouts = parse_whole_number(name.substr(kRolloutPrefix.size()));
    if (!rollouts || *rollouts < 1 || *rollouts > kMaxSimulations) {
      throw InputError(
          fmt::format("'{}': N in rollout:N is a number from 1 to {}", name, kMaxSimulations));
    }
    return [game, rollouts] { return make_rollout_player(game, static_cast<int>(*rollouts)); };
  }
  throw InputError(fmt::format("'{}' is not a player", name));
}

Game game_for(const std::optional<std::string>& game, std::span<const std::string>) {
  return game ? load_game(*game) : Game();
}

}  // namespace boxilies
