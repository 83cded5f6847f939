#include "export/web/catalogue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "agents/io/bot_file.h"
#include "agents/players/levels.h"
#include "agents/solver/solver.h"
#include "env/base/error.h"
#include "env/game/sets/distribution.h"
#include "env/io/game_file.h"
#include "env/io/presets.h"

namespace boxilies::web {
namespace {

constexpr const char* kServedGame = "your-game";
constexpr const char* kMiddleLevel = "level:0.5";
// Fewer than `design` plays, because somebody is waiting.
constexpr int kVerdictGames = 300;
// The time limit is multiplied by these.
constexpr int kLongerVerdict = 10;
constexpr int kSuggesting = 5;

void check_budget(const PlayerSpec& spec) {
  if (spec.options.seconds) return;
  const int simulations =
      spec.name.starts_with("rollout:") && spec.budget > 0 ? spec.budget : spec.options.simulations;
  if (simulations > kMaxServedSimulations) {
    throw InputError(fmt::format("{}: a served player has at most {} simulations for a move",
                                 in_quotes(spec.name), kMaxServedSimulations));
  }
}

// The page is told no path and no command.
std::string served_name(const PlayerSpec& spec) {
  if (spec.kind == PlayerKind::kProgram) return "engine";
  return spec.kind == PlayerKind::kBot && !names_master(spec.name) ? kServedBot : spec.name;
}

// Of a name that the page uses for a bot or a built-in player.
PlayerSpec spec_of(const std::string& name, const PlayerOptions& shared) {
  return name.empty() || name == kServedBot ? PlayerSpec{.options = shared}
                                            : parse_built_in(name, shared);
}

}  // namespace

Catalogue::Catalogue(const CatalogueOptions& options) {
  limits_.simulations = options.simulations;
  limits_.solver_limits.seconds = options.seconds;
  limits_.bot = options.bot;
  std::vector<std::string> players;
  if (options.player) players.push_back(*options.player);
  const Game served = game_for(options.game, players, limits_);
  list_games(served);
  if (options.bot) {
    bot_ = load_bot(*options.bot);
    check_can_play(*bot_, served);
  }
  if (!options.player) return;

  spec_ = parse_player(*options.player, limits_);
  player_ = served_name(spec_);
  if (player_ == kServedBot) {
    if (bot_) {
      throw InputError("--bot would have no effect, as the levels consult the bot that is served");
    }
    bot_ = bot_of(spec_);
  }
  // Refuses a bot for another game, in the words of every other command.
  make_player(spec_, served, player_ == kServedBot ? *bot_ : bot_for(served));
  check_budget(spec_);
  // On the page a player may meet any board, and on the largest a level uses the most options.
  check_options(spec_, square_game(kMaxBoardSide));
}

Catalogue::Catalogue(const std::string& offer, const Weights* bot) {
  const auto offered = nlohmann::json::parse(offer).get<Words>();
  list_games(parse_game(offered.at(0), ""));
  player_ = offered.at(1);
  spec_ = spec_of(player_, {.most_solver_bytes = limits_.most_solver_bytes});
  apply_options(spec_, offered.at(2));
  if (bot != nullptr) bot_ = *bot;
}

std::string Catalogue::offer(const Game& game, const std::string& player,
                             const std::string& options) {
  return nlohmann::json(Words{game_to_json(game.spec()), player, options}).dump();
}

void Catalogue::list_games(const Game& first) {
  games_.emplace_back(kServedGame, first);
  for (const std::string& name : preset_names(PresetKind::kGame)) {
    const Game preset = load_game(name);
    if (preset.spec() == first.spec()) {
      games_.front().first = name;
    } else {
      games_.emplace_back(name, preset);
    }
  }
}

std::vector<std::string> Catalogue::game_names() const {
  std::vector<std::string> names;
  names.reserve(games_.size());
  for (const auto& [name, game] : games_) names.push_back(name);
  return names;
}

const Game& Catalogue::game(const std::string& name) const {
  for (const auto& [known, game] : games_) {
    if (known == name) return game;
  }
  throw InputError(fmt::format("{} is not a game here; the games are {}", in_quotes(name),
                               fmt::join(game_names(), ", ")));
}

std::vector<std::string> Catalogue::opponents(const Game& game, const std::string& wanted) const {
  const bool solvable = first_solvable_ply(game, kSmallGameEffort) == 0;
  const bool has_bot = serves_bot(game);
  std::vector<std::string> names;
  names.reserve(kLevels.size());
  for (const NamedLevel& level : kLevels) names.emplace_back(level.name);
  if (wanted.starts_with(kLevelPrefix)) {
    // Without any options, which are not for the page to give.
    names.push_back(parse_built_in(wanted).name);
  } else {
    names.emplace_back(player_.starts_with(kLevelPrefix) ? player_ : kMiddleLevel);
  }
  if ((!solvable && !has_bot) || player_ == kCarefulName) names.emplace_back(kCarefulName);
  if (solvable) names.emplace_back("perfect");
  if (has_bot) names.emplace_back(kServedBot);
  if (!solvable || player_ == kMasterName) names.emplace_back(kMasterName);
  const Words always = {"greedy", "random"};
  const bool is_listed = player_ == "perfect" || std::ranges::count(always, player_) > 0;
  if (spec_.type != nullptr && !is_listed) names.push_back(player_);
  names.insert(names.end(), always.begin(), always.end());
  return names;
}

std::string Catalogue::usual_opponent(const Game& game) const {
  const std::vector<std::string> names = opponents(game);
  return std::ranges::count(names, player_) > 0 ? player_ : "medium";
}

PlayerFactory Catalogue::opponent(std::string name, const Game& game) const {
  if (name.empty()) name = usual_opponent(game);
  const std::vector<std::string> names = opponents(game, name);
  if (std::ranges::count(names, name) == 0) {
    throw InputError(fmt::format("{} is not an opponent in this game; the opponents are {}",
                                 in_quotes(name), fmt::join(names, ", ")));
  }
  const Weights& bot = name == kMasterName ? master_bot() : bot_for(game);
  return make_player(name == player_ ? spec_ : spec_of(name, limits_), game, bot);
}

Engine Catalogue::engine(const Game& game) const {
  return {game, bot_for(game), {limits_.solver_limits.seconds, limits_.most_solver_bytes}};
}

ExecutionOptions Catalogue::for_editor(std::uint32_t editor) const {
  const std::uint64_t ticket = std::uint64_t{editor} << 32 | ((*latest_design_ + 1) & UINT32_MAX);
  *latest_design_ = ticket;
  return {.check_cancelled = [this, editor, ticket] {
    const std::uint64_t latest = *latest_design_;
    if (editor != 0 && latest >> 32 == editor && latest != ticket) {
      throw InputError("a newer design has taken this one's place");
    }
  }};
}

Verdict Catalogue::verdict(const Game& game, std::uint32_t editor, bool longer) const {
  const int factor = longer ? kLongerVerdict : 1;
  return judge_design(game,
                      {.seconds = factor * limits_.solver_limits.seconds,
                       .solver_bytes = limits_.most_solver_bytes,
                       .games = factor * kVerdictGames},
                      for_editor(editor));
}

Suggestions Catalogue::suggestions(const Game& game, std::uint32_t editor) const {
  return suggest_designs(game,
                         {.seconds = kSuggesting * limits_.solver_limits.seconds,
                          .solver_bytes = limits_.most_solver_bytes},
                         for_editor(editor));
}

bool Catalogue::serves_bot(const Game& game) const { return bot_ && can_play(*bot_, game); }

const Weights& Catalogue::bot_for(const Game& game) const {
  return bot_ && serves_bot(game) ? *bot_ : master_bot();
}

}  // namespace boxilies::web
