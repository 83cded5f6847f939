#include "agents/io/names.h"

#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/outside_program.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/endgame.h"
#include "agents/players/levels.h"
#include "env/base/error.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

PlayerFactory named_bot(const std::string& name, const Weights& weights, const Game& game,
                        PlayerOptions options) {
  options.run_threads = run_on_new_threads;
  options.usual_endgame = usual_endgame_of(weights);
  try {
    return bot_player(weights, game, options);
  } catch (const InputError& error) {
    throw InputError(error.cause, {name});
  }
}

PlayerFactory named_level(const PlayerSpec& spec, const Game& game, const Weights& bot) {
  Level level = *level_named(spec.name);
  PlayerOptions options = spec.options;
  const int endgame = std::exchange(options.endgame, 0).value_or(kAutoEndgame);
  // A level's own ending is its `auto`.
  if (endgame != kAutoEndgame) level.endgame = 0;
  const bool consults = options.bot || needs_bot(level, game);
  const PlayerFactory player = level_player(
      game, level,
      consults ? named_bot(options.bot.value_or(kMasterName), bot, game, options) : nullptr,
      options.solver_limits, options.solver_bytes());
  return endgame == kAutoEndgame ? player : with_endgame(game, player, spec.options);
}

}  // namespace

int usual_endgame_of(const Weights& bot) {
  return bot.arrays == master_bot().arrays ? kAutoEndgame : 0;
}

Weights bot_of(const PlayerSpec& spec) {
  if (spec.kind == PlayerKind::kBot) return load_bot(spec.name);
  return spec.options.bot ? load_bot(*spec.options.bot) : master_bot();
}

PlayerFactory make_player(const PlayerSpec& spec, const Game& game, const Weights& bot) {
  const PlayerOptions& options = spec.options;
  const std::optional<double> seconds = options.seconds;
  switch (spec.kind) {
    case PlayerKind::kRandom:
      return with_endgame(game, random_player(game), options);
    case PlayerKind::kGreedy:
      return with_endgame(game, greedy_player(game), options);
    case PlayerKind::kRollout:
      return with_endgame(
          game, rollout_player(game, seconds ? kEndlessSimulations : spec.budget, options),
          options);
    case PlayerKind::kAlphaBeta:
      return with_endgame(game, alpha_beta_player(game, seconds ? kMaxNodes : spec.budget, options),
                          options);
    case PlayerKind::kPerfect:
      return perfect_player(
          game,
          {seconds.value_or(options.solver_limits.seconds), options.solver_limits.check_cancelled},
          options.solver_bytes());
    case PlayerKind::kProgram:
      return program_player(game, spec.name, {seconds.value_or(ProgramLimits().move_seconds)},
                            options.solver_limits.check_cancelled);
    case PlayerKind::kLevel:
      return named_level(spec, game, bot);
    case PlayerKind::kBot:
      break;
  }
  return named_bot(spec.name, bot, game, options);
}

PlayerFactory load_player(const PlayerSpec& spec, const Game& game) {
  check_options(spec, game);
  const bool uses_bot = spec.kind == PlayerKind::kBot || spec.kind == PlayerKind::kLevel;
  return make_player(spec, game, uses_bot ? bot_of(spec) : Weights());
}

PlayerFactory named_player(const std::string& text, const Game& game,
                           const PlayerOptions& options) {
  return load_player(parse_player(text, options), game);
}

void run_on_new_threads(int threads, const std::function<void(int)>& work) {
  ThreadPool(threads).run(threads, [&](int task, int /*thread*/) { work(task); });
}

Game game_for(const std::optional<std::string>& game, std::span<const std::string> players,
              const PlayerOptions& options) {
  if (game) return load_game(*game);
  std::vector<std::string> bots;
  for (const std::string& player : players) {
    const PlayerSpec spec = parse_player(player, options);
    if (spec.kind == PlayerKind::kBot) bots.push_back(spec.name);
  }
  if (options.bot) bots.push_back(*options.bot);
  GameSpec preferred;
  for (const std::string& name : bots) {
    const Weights bot = load_bot(name);
    if (!plays_any_game(bot.shape.architecture)) return Game(bot.game);
    if (preferred == GameSpec()) preferred = bot.game;
  }
  return Game(preferred);
}

}  // namespace boxilies
