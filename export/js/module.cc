// What boxilies.wasm offers to boxilies.mjs: a request in JSON, and its answer. A request names its
// game and its position, so there is nothing for JavaScript to free.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "agents/io/spec.h"
#include "agents/network/prediction.h"
#include "agents/players/analysis.h"
#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/document_builder.h"
#include "env/io/game_file.h"
#include "env/io/position_json.h"
#include "export/js/entry.h"
#include "export/shipped_file.h"

namespace boxilies {
namespace {

using Json = nlohmann::json;

// The whole numbers that JavaScript holds exactly.
constexpr std::int64_t kLargestSeed = (std::int64_t{1} << 53) - 1;

// Reads the user's values as a game file's are read, so that the messages are the same.
Node node_of(const std::string& key, const Json& value) {
  Node node = parse_document(value.dump(), "");
  node.key = key;
  return node;
}

DealOptions deal_options_of(const Game& game, const Json& request) {
  const auto deal = [&](const char* key) -> std::optional<std::uint32_t> {
    if (!request.contains(key) || request[key].is_null()) return std::nullopt;
    return node_of("deal", request[key]).whole_number(0, UINT32_MAX);
  };
  if (deal("asked").value_or(0) != 0 && !game.deals_stones()) {
    throw InputError("'deal' needs a game with `stones: random`");
  }
  return {deal("asked"), deal("current"), deal("fresh").value_or(0)};
}

class Module {
 public:
  explicit Module(std::string_view bot_file) : bot_(parse_shipped(bot_file)) {}

  Json answer(const Json& request) {
    const std::string call = request.at("call");
    const Game& game = player_for(request.at("rules")).game();
    if (call == "rules") return game_to_json(game.spec());

    const std::string text = request.at("text");
    if (call == "position") {
      return position_json(game, parse_position(game, text, deal_options_of(game, request)));
    }
    if (call == "legal") return legal_json(game, parse_position(game, text).state);

    const Line line = parse_unfinished_position(game, text);
    if (call == "hints") return hints_json(game, line.state);
    if (call == "predict") return prediction_json(game, line.state);
    return choice_json(game, choose(line, node_of("options", request.at("options"))));
  }

 private:
  // `rules` has the keys of a game file that differ from the exported game.
  ShippedPlayer& player_for(const std::string& rules) {
    if (!player_ || rules != rules_) {
      player_ = std::make_unique<ShippedPlayer>(bot_.weights,
                                                read_game(parse_document(rules, ""), bot_.game));
      rules_ = rules;
    }
    return *player_;
  }

  Choice choose(const Line& line, const Node& options) {
    Words levels;
    for (const Level& level : kLevels) levels.emplace_back(level.name);
    const Level* level = nullptr;
    std::uint64_t seed = 0;
    std::string search;
    for (const Node& option : options.entries(Words{"simulations", "seconds", "level", "seed",
                                                    "temperature", "endgame", "memory"})) {
      if (option.key == "level") {
        level = &kLevels[option.one_of(levels)];
      } else if (option.key == "seed") {
        seed = option.whole_number(0, kLargestSeed);
      } else {
        search += fmt::format("{}={},", option.key, option.text());
      }
    }
    if (level != nullptr) {
      if (!search.empty()) throw InputError("a level takes no option but a seed");
      return player_->choose(line, *level, bot_.options, seed);
    }
    PlayerSpec spec = {.options = bot_.options};
    apply_options(spec, search);
    check_options(spec, player_->game());
    return player_->choose(line, spec.options, seed);
  }

  static Json choice_json(const Game& game, const Choice& choice) {
    Json json = {{"move", format_move(game, choice.move)}};
    if (choice.value) {
      json["value"] = choice.value->outcome;
      json["margin"] = choice.value->margin;
      json["proved"] = choice.is_proved;
      json["simulations"] = choice.simulations;
    }
    return json;
  }

  static Json legal_json(const Game& game, const State& state) {
    Json moves = Json::array();
    for (const Move move : legal_moves(game, state)) moves.push_back(format_move(game, move));
    return moves;
  }

  Json hints_json(const Game& game, const State& state) const {
    const Analysis analysis = analyse(game, state, bot_.weights, bot_.analysis_options());
    Json hints;
    for (const auto& [move, margin] : analysis.moves) {
      hints.push_back(
          {{"move", format_move(game, move)}, {"margin", margin}, {"exact", analysis.exact}});
    }
    return hints;
  }

  Json prediction_json(const Game& game, const State& state) const {
    const Prediction prediction =
        predict(game, *evaluators_of(bot_.weights, game)(), {&state, 1}).front();
    Json json = {{"value", prediction.value.outcome}, {"margin", prediction.value.margin}};
    for (const Move move : legal_moves(game, state)) {
      json["policy"][format_move(game, move)] = prediction.policy[game.action_of(move)];
    }
    return json;
  }

  ShippedBot bot_;
  // Of the last request, since the next is most often for the same game.
  std::string rules_;
  std::unique_ptr<ShippedPlayer> player_;
};

}  // namespace

// The first input is the bot file.
Json answer_input(std::string_view input) {
  static std::optional<Module> module;
  if (module) return module->answer(Json::parse(input));
  module.emplace(input);
  return nullptr;
}

// The module has no YAML parser, and JavaScript sends it none.
Node parse_yaml(const Node& decoded) { decoded.refuse("this is not valid JSON"); }

}  // namespace boxilies
