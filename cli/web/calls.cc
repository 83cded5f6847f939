#include "cli/web/calls.h"

#include <array>
#include <climits>
#include <nlohmann/json.hpp>

#include "agents/evaluation/json.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"

namespace boxilies::web {
namespace {

Json members_json(Bits set) {
  Json members = Json::array();
  for (const int member : Members(set)) members.push_back(member);
  return members;
}

Json cells_json(const Game& game, const State& state) {
  Json cells;
  for (int cell = 0; cell < game.cells(); ++cell) {
    Json json = {{"name", cell_name(game, cell)}, {"hole", !contains(game.open_cells(), cell)}};
    if (contains(state.mine | state.theirs, cell)) {
      json["owner"] = state.owner_of(cell);
      json["arrows"] = state.stones[cell].sides();
    }
    cells.push_back(std::move(json));
  }
  return cells;
}

// A stone's `ways` are its distinct turns, each with what it adds to a move's text.
Json hand_json(const Game& game, const State& state, int seat) {
  Json hand = Json::array();
  for (int slot = 0; slot < game.hand_size(seat); ++slot) {
    const Stone stone = game.stone(seat, slot, state.deal);
    const std::size_t unturned = format_move(game, {slot, 0, 0}).size();
    Json ways;
    for (const int turns : Members(game.turns_of(stone))) {
      ways.push_back({{"arrows", stone.turned(turns).sides()},
                      {"degrees", 90 * turns},
                      {"suffix", format_move(game, {slot, turns, 0}).substr(unturned)}});
    }
    hand.push_back({{"name", game.deals_stones() ? "" : game.spec().hands[seat][slot].name},
                    {"played", !contains(state.hand_of(seat), slot)},
                    {"ways", std::move(ways)}});
  }
  return hand;
}

// Only the moves that capture.
Json captures_json(const Game& game, const State& state) {
  Json captures = Json::object();
  for (const Move move : legal_moves(game, state)) {
    const Bits captured = captured_by(game, state, move);
    if (captured != 0) captures[format_move(game, move)] = members_json(captured);
  }
  return captures;
}

int score_of(const Game& game, const State& state, int seat) {
  const bool hand_counts = game.spec().scoring == Scoring::kBoardAndHand;
  return count(seat == state.seat() ? state.mine : state.theirs) +
         (hand_counts ? count(state.hand_of(seat)) : 0);
}

// All that the page needs to show a position and to offer its moves, so that it needs no rules of
// its own.
Json position_json(const Game& game, const State& start, std::span<const Move> moves) {
  State state = start;
  Json json = {{"columns", game.columns()},
               {"rows", game.rows()},
               {"deals", game.deals_stones()},
               {"moves", Json::array()},
               {"last", nullptr}};
  for (const Move move : moves) {
    const Bits captured = play(game, state, move);
    json["moves"].push_back(format_move(game, move));
    json["last"] = {{"slot", move.slot}, {"cell", move.cell}, {"captured", members_json(captured)}};
  }
  json["seat"] = state.seat();
  json["over"] = state.is_over();
  json["score"] = {score_of(game, state, 0), score_of(game, state, 1)};
  json["cells"] = cells_json(game, state);
  json["hands"] = Json::array({hand_json(game, state, 0), hand_json(game, state, 1)});
  json["captures"] = captures_json(game, state);
  return json;
}

// A request's fields. The reader of game files reads them, with its limits on size and nesting.
class Fields {
 public:
  Fields(const Catalogue& catalogue, const std::string& body)
      : catalogue_(catalogue), fields_(parse_document(body, kRequestSource)) {
    fields_.entries(Words{"game", "deal", "moves", "opponent", "seed", "editor"});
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
  State start(const Game& game) const { return game.start(number("deal")); }
  Line line(const Game& game) const { return parse_line(game, start(game), text("moves")); }
  Line unfinished_line(const Game& game) const {
    return parse_unfinished_line(game, start(game), text("moves"));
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
  const Game game = fields.game();
  Json json = position_json(game, fields.start(game), fields.line(game).moves);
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
  const Review review = review_last_move(game, fields.line(game), catalogue.bot_for(game),
                                         catalogue.analysis_options());
  return {{"exact", review.exact},
          {"margin", review.played.margin},
          {"mistake", review.is_mistake()},
          {"best", format_move(game, review.best.move)},
          {"best_margin", review.best.margin}};
}

Json answer_verdict(const Catalogue& catalogue, const std::string& body) {
  const Fields fields(catalogue, body);
  const Game game = fields.game();
  return json_of(game, catalogue.verdict(game, fields.number("editor")));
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
      Call{"verdict", true, answer_verdict}};
  return kCalls;
}

}  // namespace boxilies::web
