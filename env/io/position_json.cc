#include "env/io/position_json.h"

#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/position_text.h"

namespace boxilies {
namespace {

using nlohmann::json;

json cells_json(const Game& game, const Line& line) {
  json cells;
  for (int cell = 0; cell < game.cells(); ++cell) {
    cells.push_back(
        {{"name", cell_name(game, cell)}, {"hole", !contains(game.open_cells(), cell)}});
  }
  for (int ply = 0; const Move move : placing_moves(game, line)) {
    json& entry = cells[move.cell];
    entry["owner"] = line.state.owner_of(move.cell);
    entry["arrows"] = line.state.stones[move.cell].sides();
    entry["seat"] = ply++ % 2;
    entry["slot"] = move.slot;
  }
  return cells;
}

std::string name_of(const Game& game, int seat, int slot) {
  return game.deals_stones() ? "" : game.spec().hands[seat][slot].name;
}

int first_equal_slot(const Game& game, const State& state, int seat, int slot) {
  const auto kind_of = [&](int each) {
    return std::pair(canonical(game.stone(seat, each, state.deal), game.spec().rotation),
                     name_of(game, seat, each));
  };
  int first = 0;
  while (kind_of(first) != kind_of(slot)) ++first;
  return first;
}

// A stone's `ways` are its distinct turns, each with what it adds to a move's text.
json hand_json(const Game& game, const State& state, int seat) {
  json hand = json::array();
  for (int slot = 0; slot < game.hand_size(seat); ++slot) {
    const Stone stone = game.stone(seat, slot, state.deal);
    const std::size_t unturned = format_move(game, {slot, 0, 0}).size();
    json ways;
    for (const int turns : Members(game.turns_of(stone))) {
      json& way = ways.emplace_back();
      way["arrows"] = stone.turned(turns).sides();
      way["degrees"] = 90 * turns;
      way["suffix"] = format_move(game, {slot, turns, 0}).substr(unturned);
    }
    json& entry = hand.emplace_back();
    entry["name"] = name_of(game, seat, slot);
    entry["kind"] = first_equal_slot(game, state, seat, slot);
    entry["arrows"] = stone.sides();
    entry["played"] = !contains(state.hand_of(seat), slot);
    entry["ways"] = std::move(ways);
  }
  return hand;
}

int score_of(const Game& game, const State& state, int seat) {
  const bool hand_counts = game.spec().scoring == Scoring::kBoardAndHand;
  return count(seat == state.seat() ? state.mine : state.theirs) +
         (hand_counts ? count(state.hand_of(seat)) : 0);
}

}  // namespace

json members_json(Bits set) {
  json members = json::array();
  for (const int member : Members(set)) members.push_back(member);
  return members;
}

json position_json(const Game& game, const Line& line) {
  State state = origin_of(line);
  json position = {{"columns", game.columns()},    {"rows", game.rows()},
                   {"deals", game.deals_stones()}, {"text", format_position(game, line)},
                   {"deal", state.deal},           {"setup", format_setup(game, state)},
                   {"moves", json::array()},       {"last", nullptr}};
  for (const Move move : line.moves) {
    const Bits captured = play(game, state, move);
    position["moves"].push_back(format_move(game, move));
    position["last"] = {
        {"slot", move.slot}, {"cell", move.cell}, {"captured", members_json(captured)}};
  }
  position["seat"] = state.seat();
  position["over"] = state.is_over();
  position["score"] = {score_of(game, state, 0), score_of(game, state, 1)};
  position["cells"] = cells_json(game, line);
  for (const int seat : {0, 1}) position["hands"].push_back(hand_json(game, state, seat));
  return position;
}

}  // namespace boxilies
