#include "train/config/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "env/io/presets.h"
#include "train/config/config_file.h"

namespace boxilies {
namespace {

constexpr const char* kQuickGame = "standard";
constexpr const char* kLongGame = "any-stones";
constexpr const char* kGeneralNetwork = "four-by-four";
constexpr const char* kDrawnGames = "any-board";
// These two change one of those.
constexpr const char* kTuning = "fine-tune";
constexpr const char* kOwnModel = "own-model";

// With fixed stones, a game of up to this many moves is learned in a minute.
constexpr int kLongestQuickGame = 10;

const Node& preset(const std::string& name) {
  static const auto presets = [] {
    std::map<std::string, Node> all;
    for (const std::string& each : preset_names(PresetKind::kTraining)) {
      all[each] = load_document(PresetKind::kTraining, each);
    }
    return all;
  }();
  return presets.at(name);
}

// What the recipes leave `auto`. Their comments give the same formulas.
void follow_board(const std::string& recipe, const Game& game, TrainConfig& config) {
  const int moves = game.length();
  if (recipe == kGeneralNetwork) {
    // A game costs its moves times their cells.
    config.games_per_iteration = 4096 / std::max(moves, 8);
    config.iterations = 4000 / std::clamp(moves, 16, 48);
  } else if (recipe == kLongGame) {
    SearchSettings& search = config.self_play.search;
    search.simulations = std::clamp(moves * 5 / 4, 16, 48);
    search.candidates = std::min(search.simulations / 2, 16);
    config.iterations = 4500 / std::max(moves, 9);
    config.games_per_iteration = 18432 / std::max(moves, 9);
    config.reuse = static_cast<float>(search.simulations) / 10;
    config.network.width = moves > 16 ? 192 : 160;
  } else if (recipe == kQuickGame) {
    config.network.width = game.spec().rotation == Rotation::kNone ? 320 : 512;
  }
}

}  // namespace

TrainConfig recipe_for(const Games& games, std::optional<std::string> architecture,
                       bool is_tuning) {
  const Game game = games.largest();
  const bool is_model = architecture == kModelArchitecture;
  const bool is_short = game.length() <= kLongestQuickGame;
  std::string recipe = is_short && !game.deals_stones() ? kQuickGame : kLongGame;
  if (architecture ? plays_any_game(*architecture) : !is_short) recipe = kGeneralNetwork;
  if (!games.is_one()) {
    recipe = games.spec().distribution && !is_model ? kDrawnGames : kGeneralNetwork;
  }
  is_tuning = is_tuning && recipe == kGeneralNetwork;

  TrainConfig config = {.games = games};
  config.self_play.random_openings = usual_random_openings(game);
  apply_settings(preset(recipe), config);
  if (is_tuning) apply_settings(preset(kTuning), config);
  if (is_model) apply_settings(preset(kOwnModel), config);
  if (games.is_one() || !is_model) follow_board(recipe, game, config);
  if (is_tuning) config.iterations *= 3;
  if (architecture) config.network.architecture = *architecture;
  if (is_model) config.network = model_shape();
  return config;
}

Node load_config(const std::string& name) {
  std::error_code unreadable;
  if (std::ranges::count(preset_names(PresetKind::kGame), name) > 0 &&
      std::ranges::count(preset_names(PresetKind::kTraining), name) == 0 &&
      !std::filesystem::is_regular_file(name, unreadable)) {
    throw InputError(fmt::format("'{0}' is a game, not a training config; use --game {0}", name));
  }
  Node document = load_document(PresetKind::kTraining, name);
  for (const char* const recipe : {kQuickGame, kLongGame, kGeneralNetwork, kDrawnGames}) {
    if (document.source != preset(recipe).source) continue;
    std::erase_if(document.items, [](const Node& entry) { return entry.key != "game"; });
  }
  return document;
}

}  // namespace boxilies
