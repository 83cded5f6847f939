#include "export/wasm/js_calls.h"

#include <nlohmann/json.hpp>

#include "agents/io/engine_json.h"
#include "agents/io/spec.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "env/io/position_json.h"

namespace boxilies {
namespace {

using nlohmann::json;

// The whole numbers that JavaScript holds exactly.
constexpr std::int64_t kLargestSeed = (std::int64_t{1} << 53) - 1;

// Reads the user's values as a game file's are read, so that the messages are the same.
Node node_of(const std::string& key, const json& value) {
  Node node = parse_document(value.dump(), "");
  node.key = key;
  return node;
}

DealOptions deal_options_of(const json& request) {
  const auto deal = [&](const char* key) -> std::optional<std::uint32_t> {
    if (!request.contains(key) || request[key].is_null()) return std::nullopt;
    return node_of("deal", request[key]).whole_number(0, UINT32_MAX);
  };
  return {deal("asked"), deal("current"), deal("fresh").value_or(0)};
}

Level level_of(const Node& option) {
  Words names;
  for (const NamedLevel& level : kLevels) names.emplace_back(level.name);
  const bool is_word =
      std::ranges::all_of(option.text(), [](char letter) { return letter >= 'A'; });
  return level_at(is_word ? kLevels[option.one_of(names)].place : option.number(0, 1));
}

Choice choose_with(Engine& engine, const PlayerOptions& usual, const Node& options) {
  Words keys = player_option_keys();
  std::erase(keys, "threads");  // WebAssembly has only one.
  keys.insert(keys.end(), {"level", "seed"});

  std::optional<Level> level;
  std::uint64_t seed = 0;
  std::string search;
  for (const Node& option : options.entries(keys)) {
    if (option.key == "level") {
      level = level_of(option);
    } else if (option.key == "seed") {
      seed = option.whole_number(0, kLargestSeed);
    } else {
      search += option.key + "=" + option.text() + ",";
    }
  }
  if (level && !search.empty()) throw InputError("a level takes no option but a seed");
  PlayerSpec spec = {.options = usual};
  apply_options(spec, search);
  check_options(spec, engine.game());
  engine.set_player(spec.options, level);
  return engine.choose(seed);
}

json legal_json(const Engine& engine) {
  json moves = json::array();
  for (const Move move : legal_moves(engine.game(), engine.state())) {
    moves.push_back(format_move(engine.game(), move));
  }
  return moves;
}

json prediction_json(const Engine& engine) {
  const Game& game = engine.game();
  const Prediction prediction = engine.predict();
  json view = {{"value", prediction.value.outcome}, {"margin", prediction.value.margin}};
  for (const Move move : legal_moves(game, engine.state())) {
    view["policy"][format_move(game, move)] = prediction.policy[game.action_of(move)];
  }
  return view;
}

std::optional<double> seconds_of(const json& request) {
  if (!request.contains("seconds")) return std::nullopt;
  const auto [least, most] = player_option("seconds").range;
  return node_of("seconds", request["seconds"]).number(least, most);
}

}  // namespace

json JsCalls::answer(std::string_view call, const json& request) {
  Engine& engine = engine_for(request.at("rules"));
  const Game& game = engine.game();
  if (call == "rules") return game_to_json(game.spec());

  engine.set_position(request.at("text").get<std::string>(), deal_options_of(request));
  if (call == "legal") return legal_json(engine);
  if (call == "hints") return hints_json(game, engine.hints(seconds_of(request)));
  if (call == "predict") return prediction_json(engine);
  if (call == "choose") {
    const Node options = node_of("options", request.at("options"));
    return choice_json(game, choose_with(engine, bot_.options, options));
  }
  if (call == "play") engine.play(engine.parse_move(request.at("move").get<std::string>()));
  if (call == "undo") engine.undo();
  return position_json(game, engine.line());
}

// `rules` has the keys of a game file that differ from the exported game.
Engine& JsCalls::engine_for(const std::string& rules) {
  if (!engine_ || rules != rules_) {
    engine_ = Engine(read_game(parse_document(rules, ""), bot_.game), bot_);
    rules_ = rules;
  }
  return *engine_;
}

}  // namespace boxilies
