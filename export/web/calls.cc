#include "export/web/calls.h"

#include <array>
#include <climits>
#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/position_text.h"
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

constexpr const char* kRequestSource = "request";

// A request's fields. The reader of game files reads them, with its limits on size and nesting.
class Fields {
 public:
  Fields(const Catalogue& catalogue, const std::string& body)
      : catalogue_(catalogue), fields_(parse_document(body, kRequestSource)) {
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
  Line line(const Game& game) const { return parse_position(game, position(), deal(game)); }
  Line unfinished_line(const Game& game) const {
    return parse_unfinished_position(game, position(), deal(game));
  }

 private:
  // A link has the parts of a position apart, or all of it as its moves.
  std::string position() const {
    const std::string setup = text("setup");
    return (setup.empty() ? "" : "setup=(" + setup + ") ") + text("moves");
  }
  DealOptions deal(const Game& game) const {
    if (find("deal") == nullptr) return {.fresh = number("seed")};
    if (!game.deals_stones() && number("deal") != 0) {
      throw InputError("a deal is given, but this game has fixed stones");
    }
    return {.asked = number("deal")};
  }
  const Node* find(std::string_view key) const {
    const auto field = std::ranges::find(fields_.items, key, &Node::key);
    return field == fields_.items.end() || field->kind == Node::Kind::kEmpty ? nullptr : &*field;
  }

  const Catalogue& catalogue_;
  Node fields_;
};

Json answer_position(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  const Line line = fields.line(game);
  Json json = position_json(game, line);
  json["captures"] = captures_json(game, line.state);
  json["games"] = catalogue.game_names();
  json["opponents"] = catalogue.opponents(game);
  json["opponent"] = catalogue.usual_opponent(game);
  return json;
}

Json answer_move(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  const Line line = fields.unfinished_line(game);
  const std::string name = fields.text("opponent");
  const auto player =
      catalogue.opponent(name.empty() ? catalogue.usual_opponent(game) : name, game);
  return {{"move", format_move(game, player->choose_one(line, fields.number("seed")).move)}};
}

Json answer_hints(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  const Analysis analysis = analyse(game, fields.unfinished_line(game).state,
                                    catalogue.bot_for(game), catalogue.analysis_options());
  Json json = {{"exact", analysis.exact}};
  for (const RatedMove& rated : analysis.moves) {
    json["moves"].push_back({{"move", format_move(game, rated.move)}, {"margin", rated.margin}});
  }
  return json;
}

// Judges the last of the moves.
Json answer_review(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  const Line line = fields.line(game);
  if (line.moves.empty()) throw InputError("there is no move to review");
  const State before = start_of_line(game, line, static_cast<int>(line.moves.size()) - 1).state;
  const Review review = review_move(game, before, line.moves.back(), catalogue.bot_for(game),
                                    catalogue.analysis_options());
  return {{"exact", review.exact},
          {"margin", review.played.margin},
          {"costly", review.is_costly()},
          {"mistake", review.is_mistake()},
          {"best", format_move(game, review.best.move)},
          {"best_margin", review.best.margin}};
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

std::string message_of(const InputError& error) {
  return error.place.source == kRequestSource ? error.cause : error.what();
}

}  // namespace boxilies::web
