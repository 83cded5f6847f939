#include "cli/web/position_json.h"

#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/rules.h"

namespace boxilies::web {
namespace {

Json arrows_json(Stone stone) {
  return {stone.arrows(kNorth), stone.arrows(kEast), stone.arrows(kSouth), stone.arrows(kWest)};
}

Json members_json(Bits set) {
  Json members = Json::array();
  for (const int member : Members(set)) members.push_back(member);
  return members;
}

Bits hand_of(const State& state, int seat) {
  return seat == state.seat() ? state.my_hand : state.their_hand;
}

Json cells_json(const Game& game, const State& state) {
  Json cells;
  for (int cell = 0; cell < game.cells(); ++cell) {
    Json json = {{"name", cell_name(game, cell)}, {"hole", !contains(game.open_cells(), cell)}};
    if (contains(state.mine | state.theirs, cell)) {
      json["owner"] = contains(state.mine, cell) ? state.seat() : 1 - state.seat();
      json["arrows"] = arrows_json(state.stones[cell]);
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
      ways.push_back({{"arrows", arrows_json(stone.turned(turns))},
                      {"degrees", 90 * turns},
                      {"suffix", format_move(game, {slot, turns, 0}).substr(unturned)}});
    }
    hand.push_back({{"name", game.deals_stones() ? "" : game.spec().hands[seat][slot].name},
                    {"played", !contains(hand_of(state, seat), slot)},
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
         (hand_counts ? count(hand_of(state, seat)) : 0);
}

}  // namespace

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

}  // namespace boxilies::web
