#include "train/custom/model_backend.h"

#include <fmt/format.h>

#include "agents/network/prediction.h"
#include "agents/players/any_game.h"
#include "env/io/games_file.h"
#include "train/config/config_file.h"
#include "train/config/recipe.h"

namespace boxilies {

std::vector<Node> ModelBackend::own_settings() const {
  std::vector own = {single_setting("architecture", kModelArchitecture, "model")};
  if (settings_.has_loss) own.push_back(single_setting("loss", "own", "loss"));
  if (settings_.has_scheduler) own.push_back(single_setting("scheduler", "own", "scheduler"));
  return own;
}

void ModelBackend::fit(TrainConfig& config, std::span<const Node> asked,
                       std::span<const TrainConfig> usual, const Notice& notice) const {
  const auto require = [](bool is_given, Origin origin, const std::string& key) {
    if (is_given || origin == Origin::kDefault) return;
    throw SettingError(fmt::format("this run has a {0} of its own, which no file can hold; pass it "
                                   "as {0}=, or return it with the model",
                                   key),
                       {key});
  };
  require(settings_.has_loss, config.loss, "loss");
  require(settings_.has_scheduler, config.scheduler, "scheduler");
  std::vector<IdleSetting> idle;
  if (settings_.has_optimizer) {
    idle.push_back({"weight_decay", "it is the optimizer's own; give it there"});
  }
  if (settings_.has_scheduler) idle.push_back({"learning_rate", "the scheduler sets the rate"});
  if (settings_.learning_rate.value_or(config.learning_rate) != config.learning_rate) {
    idle.push_back({"learning_rate", "the optimizer has another; give it there"});
  }
  check_effects(asked, idle, usual, notice);

  idle = {{"device", fmt::format("a model learns on its own device, {}; move it with model.to()",
                                 settings_.device)}};
  for (const char* const key :
       {"architecture", "width", "layers", "symmetric", "precision", "evaluator", "value_weight"}) {
    idle.push_back({key, "it is for the built-in networks, and a model has its own"});
  }
  // A built-in network's defaults ask for nothing, and nor does the device that the model is on.
  std::vector idle_values(2, recipe_for(config.games));
  if (settings_.device == "cpu" || settings_.device == "cuda") {
    idle_values[1].device = settings_.device == "cpu" ? Device::kCpu : Device::kCuda;
  }
  idle_values.push_back(config);
  check_effects(asked, idle, idle_values, notice);

  config.learning_rate = settings_.learning_rate.value_or(config.learning_rate);
  config.evaluator = EvaluatorKind::kKernel;
}

// Of its activations, only the outputs are known.
std::pair<Layout, int> ModelBackend::sizes(const Games& games,
                                           const NetworkShape& /*shape*/) const {
  Layout layout;
  for (const auto& [name, array] : own_weights(games).arrays) layout[name] = {array.shape};
  return {layout, games.frame().action_count()};
}

Weights ModelBackend::first_weights(const TrainConfig& config,
                                    const std::optional<Weights>& initial) const {
  return tried(config.games, initial ? &*initial : nullptr);
}

Weights ModelBackend::adopt(Weights stored, const Games& games) const {
  return tried(games, &stored);
}

// So that a model which doesn't fit the game fails before anything is written.
Weights ModelBackend::tried(const Games& games, const Weights* stored) const {
  Weights weights = own_weights(games);
  if (!games.is_one()) {
    weights.model = {.description = design_of(weights).description, .games = games_to_json(games)};
  }
  if (stored != nullptr) weights.arrays = adopted(design_of(*stored), stored->arrays);
  predict(*evaluators(weights, games)(), trial_lines(games));
  return weights;
}

// Grades leave the margin out, so that they compare models with and without one alike.
PlayerFactory ModelBackend::player(const Weights& weights, const Games& games,
                                   int simulations) const {
  return bot_player_over(games, evaluators(weights, games),
                         model_playing_settings(simulations, false), {simulations});
}

std::vector<Line> trial_lines(const Games& games) {
  const auto game = std::make_shared<const Game>(games.largest());
  return std::vector(3, Line{.state = game->start(), .game = game});
}

SearchSettings model_playing_settings(int simulations, bool has_margins) {
  SearchSettings settings = playing_settings(simulations);
  if (!has_margins) settings.margin_weight = 0;
  return settings;
}

}  // namespace boxilies
