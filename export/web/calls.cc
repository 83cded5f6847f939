#include "export/web/calls.h"

#include <array>
#include <climits>
#include <nlohmann/json.hpp>

#include "agents/io/engine_json.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/io/position_json.h"
#include "evaluate/report/json.h"

namespace boxilies::web {
namespace {

// Only the moves that capture.
Json captures_json(const Game& game, const State& state) {
  Json captures = Json::object();
  for (const Move move : legal_moves(game, state)) {
    const Bits captured = captured_by(game, state, move);
    if (captured != 0) captures[format_move(game, move)] = members_json(captured);
  }
  return captures;
}

// A request's fields. The reader of game files reads them, with its limits on size and nesting.
class Fields {
 public:
  Fields(const Catalogue& catalogue, const std::string& body)
      : catalogue_(catalogue), fields_(parse_document(body, "")) {
    fields_.entries(
        Words{"game", "deal", "setup", "moves", "opponent", "seed", "editor", "longer"});
  }

  std::string text(std::string_view key) const {
    const Node* const field = find(key);
    return field == nullptr ? "" : field->text();
  }
  std::uint32_t number(std::string_view key) const {
    const Node* const field = find(key);
    return field == nullptr ? 0 : field->whole_number(0, UINT_MAX);
  }
  // A whole game file, or the name of one of the catalogue's games. It is never a path.
  Game game() const {
    const Node* const field = find("game");
    if (field == nullptr) return catalogue_.game(catalogue_.game_names().front());
    if (field->kind == Node::Kind::kText) return catalogue_.game(field->scalar);
    return read_game(*field);
  }
  // At the request's position. A link has its parts apart, or all of it as its moves.
  Engine engine() const {
    Engine engine = catalogue_.engine(game());
    const std::string setup = text("setup");
    DealOptions deal = {.fresh = number("seed")};
    if (find("deal") != nullptr) deal.asked = number("deal");
    engine.set_position((setup.empty() ? "" : "setup=(" + setup + ") ") + text("moves"), deal);
    return engine;
  }

 private:
  const Node* find(std::string_view key) const {
    const auto field = std::ranges::find(fields_.items, key, &Node::key);
    return field == fields_.items.end() || field->kind == Node::Kind::kEmpty ? nullptr : &*field;
  }

  const Catalogue& catalogue_;
  Node fields_;
};

Json answer_position(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Engine engine = fields.engine();
  const Game& game = engine.game();
  Json json = position_json(game, engine.line());
  json["captures"] = captures_json(game, engine.state());
  json["games"] = catalogue.game_names();
  json["opponents"] = catalogue.opponents(game, fields.text("opponent"));
  json["opponent"] = catalogue.usual_opponent(game);
  return json;
}

Json answer_move(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  Engine engine = fields.engine();
  engine.set_player(catalogue.opponent(fields.text("opponent"), engine.game()));
  return choice_json(engine.game(), engine.choose(fields.number("seed")));
}

Json answer_hints(const Catalogue& catalogue, const std::string& body) {
  const Engine engine = Fields(catalogue, body).engine();
  return hints_json(engine.game(), engine.hints());
}

Json answer_review(const Catalogue& catalogue, const std::string& body) {
  const Engine engine = Fields(catalogue, body).engine();
  return review_json(engine.game(), engine.review());
}

Json answer_verdict(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  return json_of(game,
                 catalogue.verdict(game, fields.number("editor"), fields.number("longer") != 0));
}

Json answer_suggest(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  return json_of(catalogue.suggestions(fields.game(), fields.number("editor")));
}

Json game_json(const Game& game) {
  return {{"game", Json::parse(game_to_json(game.spec()))}, {"file", game_to_yaml(game.spec())}};
}

Json answer_game(const Catalogue& catalogue, const std::string& body) {
  return game_json(Fields(catalogue, body).game());
}

// The body is a game file as it lies on the user's disk.
Json answer_load(const Catalogue& /*catalogue*/, const std::string& body) {
  return game_json(parse_game(body, "file"));
}

}  // namespace

std::span<const Call> calls() {
  static constexpr std::array kCalls = {
      Call{"position", false, answer_position}, Call{"game", false, answer_game},
      Call{"load", false, answer_load},         Call{"move", true, answer_move},
      Call{"hints", true, answer_hints},        Call{"review", true, answer_review},
      Call{"verdict", true, answer_verdict},    Call{"suggest", true, answer_suggest}};
  return kCalls;
}

const Call* call_named(std::string_view name) {
  const auto found = std::ranges::find(calls(), name, &Call::name);
  return found == calls().end() ? nullptr : &*found;
}

}  // namespace boxilies::web
