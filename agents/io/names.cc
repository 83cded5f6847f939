#include "agents/io/names.h"

#include <filesystem>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/outside_program.h"
#include "agents/players/any_game.h"
#include "agents/players/bot.h"
#include "agents/players/endgame.h"
#include "agents/players/levels.h"
#include "env/base/error.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

ModelPlayers model_players = nullptr;

PlayerFactory named_model(const PlayerSpec& spec, const Games& games, const Weights& bot) {
  if (!bot.model) {
    throw InputError("this bot is no model of your own, so it has no use for model=", {spec.name});
  }
  if (model_players == nullptr) {
    throw InputError("a model of your own can't play here", {spec.name});
  }
  return model_players(spec, games, bot);
}

// What can't be looked at counts too, so that opening it reports the cause.
bool is_path(const std::string& text) {
  std::error_code error;
  return std::filesystem::exists(text, error) || (error && error != std::errc::filename_too_long);
}

PlayerFactory named_program(const PlayerSpec& spec, const Game& game) {
  return program_player(game, spec.name,
                        {spec.options.seconds.value_or(ProgramLimits().move_seconds)},
                        spec.options.solver_limits.check_cancelled);
}

template <typename Make>
PlayerFactory named_bot(const std::string& name, const Weights& weights, PlayerOptions options,
                        const Make& make) {
  options.run_threads = run_on_new_threads;
  options.usual_endgame = usual_endgame_of(weights);
  try {
    return make(options);
  } catch (const InputError& error) {
    throw InputError(error.cause, {name});
  }
}

PlayerFactory named_bot(const std::string& name, const Weights& weights, const Game& game,
                        const PlayerOptions& options) {
  return named_bot(name, weights, options,
                   [&](const PlayerOptions& own) { return bot_player(weights, game, own); });
}

PlayerFactory named_level(const PlayerSpec& spec, const Game& game, const Weights& bot) {
  Level level = spec.level;
  PlayerOptions options = spec.options;
  const int endgame = std::exchange(options.endgame, 0).value_or(kAutoEndgame);
  // A level's own ending is its `auto`.
  if (endgame != kAutoEndgame) level.weaker.endgame = level.stronger.endgame = 0;
  const bool consults = options.bot || needs_bot(level, game);
  const PlayerFactory player = level_player(
      game, level,
      consults ? named_bot(options.bot.value_or(kMasterName), bot, game, options) : nullptr,
      options.solver_limits, options.solver_bytes());
  return endgame == kAutoEndgame ? player : with_endgame(game, player, spec.options);
}

}  // namespace

PlayerSpec parse_player(const std::string& text, const PlayerOptions& shared) {
  // A path may hold commas.
  for (std::size_t end = text.size(); end != std::string::npos && end > 0;
       end = text.rfind(',', end - 1)) {
    if (!is_path(text.substr(0, end))) continue;
    PlayerSpec spec = {.name = text.substr(0, end), .options = shared};
    apply_options(spec, std::string_view(text).substr(end));
    return spec;
  }
  return parse_name(text, shared);
}

PlayerSpec parse_name(const std::string& text, const PlayerOptions& shared) {
  static const PlayerType program = {"engine:", {"seconds"}, named_program};
  if (!text.starts_with(program.name)) return parse_built_in(text, shared);
  // A command may hold commas of its own.
  const std::size_t last = text.rfind(",seconds=");
  const bool is_option =
      last != std::string::npos && text.find_first_of(" ,'\"", last + 1) == std::string::npos;
  PlayerSpec spec = {.kind = PlayerKind::kProgram,
                     .name = is_option ? text.substr(0, last) : text,
                     .options = shared,
                     .type = &program};
  apply_options(spec, std::string_view(text).substr(spec.name.size()));
  spec.name.erase(0, program.name.size());
  return spec;
}

bool names_code(const std::string& text) try {
  return parse_player(text).runs_code();
} catch (const InputError&) {
  return false;
}

bool is_master(const Weights& bot) { return bot.arrays == master_bot().arrays; }

int usual_endgame_of(const Weights& bot) { return is_master(bot) ? kAutoEndgame : 0; }

Weights bot_of(const PlayerSpec& spec) {
  if (spec.kind == PlayerKind::kBot) return load_bot(spec.name);
  return spec.options.bot ? load_bot(*spec.options.bot) : master_bot();
}

PlayerFactory make_player(const PlayerSpec& spec, const Game& game, const Weights& bot) {
  if (!spec.model.empty()) return named_model(spec, game, bot);
  if (spec.kind == PlayerKind::kBot) return named_bot(spec.name, bot, game, spec.options);
  if (spec.kind == PlayerKind::kLevel) return named_level(spec, game, bot);
  return with_endgame(game, spec.type->make(spec, game), spec.options);
}

PlayerFactory load_player(const PlayerSpec& spec, const Game& game) {
  check_options(spec, game);
  return make_player(spec, game, spec.type == nullptr ? bot_of(spec) : Weights());
}

PlayerFactory make_player(const PlayerSpec& spec, const Games& games, const Weights& bot) {
  if (!spec.model.empty()) return named_model(spec, games, bot);
  if (spec.kind == PlayerKind::kBot) {
    return named_bot(spec.name, bot, spec.options,
                     [&](const PlayerOptions& own) { return bot_player_over(games, bot, own); });
  }
  return player_over(games, [spec, shared = std::make_shared<const Weights>(bot)](
                                const Game& game) { return make_player(spec, game, *shared); });
}

PlayerFactory load_player(const PlayerSpec& spec, const Games& games) {
  check_options(spec, games.largest());
  return make_player(spec, games, spec.type == nullptr ? bot_of(spec) : Weights());
}

void set_model_players(ModelPlayers make) { model_players = make; }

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
