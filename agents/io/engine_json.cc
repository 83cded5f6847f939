#include "agents/io/engine_json.h"

#include <nlohmann/json.hpp>

#include "env/game/notation.h"

namespace boxilies {

nlohmann::ordered_json choice_json(const Game& game, const Choice& choice) {
  nlohmann::ordered_json json = {{"move", format_move(game, choice.move)},
                                 {"action", game.action_of(choice.move)}};
  if (choice.value) {
    json["value"] = choice.value->outcome;
    json["margin"] = choice.value->margin;
    json["proved"] = choice.is_proved;
    json["simulations"] = choice.simulations;
  }
  return json;
}

nlohmann::json hints_json(const Game& game, const Analysis& analysis) {
  nlohmann::json json = {{"exact", analysis.exact}};
  for (const auto& [move, margin] : analysis.moves) {
    json["moves"].push_back({{"move", format_move(game, move)}, {"margin", margin}});
  }
  return json;
}

nlohmann::json review_json(const Game& game, const Review& review) {
  return {{"exact", review.exact},
          {"margin", review.played.margin},
          {"costly", review.is_costly()},
          {"mistake", review.is_mistake()},
          {"best", format_move(game, review.best.move)},
          {"best_margin", review.best.margin}};
}

}  // namespace boxilies
