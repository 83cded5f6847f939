#include "env/vector/lanes.h"

#include <utility>

namespace boxilies {

LaneRules::LaneRules(const Games& games)
    : frame(games.frame()),
      board(games.board()),
      layout(frame),
      first_planes(layout.hands_score + 1),
      // A register's worth of actions must find its choices within 16 bytes.
      packs_mask_rows(frame.cells() < 5 || frame.cells() > 16 ||
                      frame.cells() + frame.slots * kSides > kMaskRowBytes) {
  if (games.is_one()) write_observation(frame.around(frame), board, board.start(), first_planes);
  const auto append = [](BitPlaces& places, int number) {
    places.byte.push_back(static_cast<std::uint8_t>(number / 8));
    places.bit.push_back(static_cast<std::uint8_t>(bit(number % 8)));
  };
  const int spacing = packs_mask_rows ? 1 : 8;
  const int first_choice = packs_mask_rows ? kMaxCells : frame.cells();
  for (int action = 0; action < frame.action_count(); ++action) {
    append(cell_bits, action % frame.cells() * spacing);
    append(choice_bits, (first_choice + action / frame.cells()) * spacing);
  }
}

Lanes LaneRules::start() const {
  Lanes lanes{std::vector<Plane>(first_planes.size())};
  lanes.widths.fill(frame.columns);
  restart(lanes, lowest_bits(kLanes));
  return lanes;
}

Bits LaneRules::read_set(const Lanes& lanes, int lane, int offset, int size) {
  Bits members = 0;
  for (int i = 0; i < size; ++i) members |= Bits{lanes.planes[offset + i][lane]} << i;
  return members;
}

Stone LaneRules::read_stone(const Lanes& lanes, int lane, int offset, int index) {
  const Plane* const sides = &lanes.planes[offset + index * kSides];
  return {sides[kNorth][lane], sides[kEast][lane], sides[kSouth][lane], sides[kWest][lane]};
}

State LaneRules::state(const Lanes& lanes, int lane) const {
  const int width = lanes.widths[lane];
  const auto read_cells = [&](int offset) {
    Bits cells = read_set(lanes, lane, offset, frame.cells());
    if (width == frame.columns) return cells;
    Bits narrow = 0;
    for (int first = 0; cells != 0; first += width, cells >>= frame.columns) {
      narrow |= (cells & lowest_bits(width)) << first;
    }
    return narrow;
  };
  State state{.empty = read_cells(layout.empty),
              .mine = read_cells(layout.mine),
              .theirs = read_cells(layout.theirs),
              .my_hand = read_set(lanes, lane, layout.my_hand, frame.slots),
              .their_hand = read_set(lanes, lane, layout.their_hand, frame.slots),
              .deal = lanes.deals[lane]};
  state.ply = count(state.mine | state.theirs);
  for (const int cell : Members(state.mine | state.theirs)) {
    state.stones[cell] = read_stone(lanes, lane, layout.arrows, frame.cell_of(width, cell));
  }
  if (lanes.planes[layout.seat][lane] != state.seat()) {
    std::swap(state.mine, state.theirs);
    std::swap(state.my_hand, state.their_hand);
  }
  return state;
}

void LaneRules::set(Lanes& lanes, int lane, const Game& game, const State& state) const {
  std::vector<std::int8_t> observation(first_planes.size());
  write_observation(frame.around(frame), game, state, observation);
  for (std::size_t i = 0; i < observation.size(); ++i) lanes.planes[i][lane] = observation[i];
  lanes.deals[lane] = state.deal;
  lanes.widths[lane] = game.columns();
}

void LaneRules::lay_out(Lanes& lanes, int lane, const PackedGame& game, std::uint32_t deal) const {
  // By copies, as a byte that is written might be any of these.
  const ObservationLayout at = layout;
  Plane* const planes = lanes.planes.data();
  for (const int cell : Members(frame.cells_of(game.columns, game.open_cells()))) {
    planes[at.empty + cell][lane] = 1;
  }
  for (int seat = 0; seat < 2; ++seat) {
    Plane* arrows = planes + (seat == 0 ? at.my_arrows : at.their_arrows);
    Plane* held = planes + (seat == 0 ? at.my_hand : at.their_hand);
    for (const Stone stone : game.hand(seat)) {
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) (*arrows++)[lane] = stone.arrows(side);
      (*held++)[lane] = 1;
    }
  }
  planes[at.turns][lane] = count(allowed_turns(static_cast<Rotation>(game.rotation)));
  planes[at.hands_score][lane] = game.scoring;
  lanes.deals[lane] = deal;
  lanes.widths[lane] = game.columns;
}

Move LaneRules::random_move(const Lanes& lanes, int lane, Random& random) const {
  const Rotation rotation = rotation_with(lanes.planes[layout.turns][lane]);
  return boxilies::random_move(
      read_set(lanes, lane, layout.empty, frame.cells()),
      read_set(lanes, lane, layout.my_hand, frame.slots),
      [&](int slot) {
        return distinct_turns(read_stone(lanes, lane, layout.my_arrows, slot), rotation);
      },
      random);
}

}  // namespace boxilies
