#include "env/vector/lanes.h"

#include <utility>

namespace boxilies {

LaneRules::LaneRules(Game rules_of)
    : game(std::move(rules_of)),
      layout(game),
      first_observation(layout.size),
      // A register's worth of actions must find its choices within 16 bytes.
      packs_mask_rows(game.cells() < 5 || game.cells() > 16 ||
                      game.cells() + game.slots() * kSides > kMaskRowBytes) {
  write_observation(game, game.start(), first_observation);
  const auto append = [](BitPlaces& places, int number) {
    places.byte.push_back(static_cast<std::uint8_t>(number / 8));
    places.bit.push_back(static_cast<std::uint8_t>(bit(number % 8)));
  };
  const int spacing = packs_mask_rows ? 1 : 8;
  const int first_choice = packs_mask_rows ? kMaxCells : game.cells();
  for (int action = 0; action < game.action_count(); ++action) {
    append(cell_bits, action % game.cells() * spacing);
    append(choice_bits, (first_choice + action / game.cells()) * spacing);
  }
}

Lanes LaneRules::start() const {
  Lanes lanes{std::vector<Plane>(layout.size)};
  restart(lanes, lowest_bits(kLanes));
  return lanes;
}

State LaneRules::state(const Lanes& lanes, int lane) const {
  const auto entry = [&](int index) { return lanes.planes[index][lane]; };
  const auto read_set = [&](int offset, int size) {
    Bits members = 0;
    for (int i = 0; i < size; ++i) members |= Bits{entry(offset + i)} << i;
    return members;
  };
  State state{.empty = read_set(layout.empty, game.cells()),
              .mine = read_set(layout.mine, game.cells()),
              .theirs = read_set(layout.theirs, game.cells()),
              .my_hand = read_set(layout.my_hand, game.slots()),
              .their_hand = read_set(layout.their_hand, game.slots()),
              .deal = lanes.deals[lane]};
  state.ply = count(state.mine | state.theirs);
  for (const int cell : Members(state.mine | state.theirs)) {
    const int at = layout.arrows + cell * kSides;
    state.stones[cell] = {entry(at), entry(at + 1), entry(at + 2), entry(at + 3)};
  }
  if (entry(layout.seat) != state.seat()) {
    std::swap(state.mine, state.theirs);
    std::swap(state.my_hand, state.their_hand);
  }
  return state;
}

void LaneRules::set(Lanes& lanes, int lane, const State& state) const {
  std::vector<std::int8_t> observation(layout.size);
  write_observation(game, state, observation);
  for (int i = 0; i < layout.size; ++i) lanes.planes[i][lane] = observation[i];
  lanes.deals[lane] = state.deal;
}

void LaneRules::deal(Lanes& lanes, int lane, std::uint32_t deal) const {
  for (int seat = 0; seat < 2; ++seat) {
    Plane* const arrows = &lanes.planes[seat == 0 ? layout.my_arrows : layout.their_arrows];
    for (int slot = 0; slot < game.slots(); ++slot) {
      const Stone stone = game.stone(seat, slot, deal);
      for (int side = 0; side < kSides; ++side) {
        arrows[slot * kSides + side][lane] = stone.arrows(side);
      }
    }
  }
  lanes.deals[lane] = deal;
}

}  // namespace boxilies
