#include "env/vector/rearrangement.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "env/game/symmetry.h"
#include "env/vector/observation.h"

namespace boxilies {
namespace {

// Where a symmetry takes the stone of one slot.
struct SlotImage {
  int slot = 0;
  int turns = 0;        // That take the stone's image to the way that it lies in that slot.
  int period = kSides;  // After so many turns it shows the same arrows.

  bool operator==(const SlotImage&) const = default;
};
using HandImage = std::vector<SlotImage>;

int period_of(Stone stone) { return count(distinct_turns(stone, Rotation::kAny)); }

// Each stone goes to the slot that holds its image. Nothing if that depends on the seat or the
// deal.
std::optional<HandImage> listed_image(const Game& game, const Symmetry& symmetry) {
  if (game.deals_stones()) return std::nullopt;
  HandImage hand;
  for (int seat = 0; seat < 2; ++seat) {
    for (int slot = 0; slot < game.hand_size(seat); ++slot) {
      const Move unturned = transformed(game, symmetry, seat, {slot, 0, 0});
      const SlotImage image = {unturned.slot, (kSides - unturned.turns) % kSides,
                               period_of(game.stone(seat, slot, 0))};
      if (slot == std::ssize(hand)) hand.push_back(image);
      if (hand[slot] != image) return std::nullopt;
    }
  }
  return hand;
}

// Each stone stays in its slot, and moves as the board does. Nothing if a mirror would take a
// stone's quarter turn to three quarters, which is masked.
std::optional<HandImage> carried_image(const Game& game, int slots, const Symmetry& symmetry) {
  const auto repeats_halfway = [](const NamedStone& each) { return period_of(each.stone) == 2; };
  if (symmetry.mirrors && game.spec().rotation == Rotation::kAny &&
      (game.deals_stones() || std::ranges::any_of(game.spec().hands[0], repeats_halfway) ||
       std::ranges::any_of(game.spec().hands[1], repeats_halfway))) {
    return std::nullopt;
  }
  HandImage hand(slots);
  for (int slot = 0; slot < slots; ++slot) hand[slot].slot = slot;
  return hand;
}

Sources observation_sources(const Frame& frame, const Symmetry& symmetry, const HandImage& hand) {
  const ObservationLayout at(frame);
  Sources sources(at.size);
  std::iota(sources.begin(), sources.end(), 0);
  const auto move_stone = [&](int part, int from, int to, int turns) {
    for (int side = 0; side < kSides; ++side) {
      sources[part + to * kSides + (symmetry.side(side) + turns) % kSides] =
          part + from * kSides + side;
    }
  };
  for (int cell = 0; cell < frame.cells(); ++cell) {
    move_stone(at.arrows, cell, symmetry.cell[cell], 0);
    for (const int part : {at.mine, at.theirs, at.empty}) {
      sources[part + symmetry.cell[cell]] = part + cell;
    }
  }
  for (int slot = 0; slot < frame.slots; ++slot) {
    for (const int part : {at.my_arrows, at.their_arrows}) {
      move_stone(part, slot, hand[slot].slot, hand[slot].turns);
    }
    for (const int part : {at.my_hand, at.their_hand}) {
      sources[part + hand[slot].slot] = part + slot;
    }
  }
  return sources;
}

Sources action_sources(const Frame& frame, const Symmetry& symmetry, const HandImage& hand) {
  const int cells = frame.cells();
  Sources sources(frame.action_count());
  for (int action = 0; action < frame.action_count(); ++action) {
    const Move move = {action / cells / kSides, action / cells % kSides, action % cells};
    const auto [slot, lying, period] = hand[move.slot];
    const int turns = (2 * kSides + (symmetry.mirrors ? -move.turns : move.turns) - lying) % period;
    // Turns that repeat a smaller one stay among themselves.
    sources[(slot * kSides + turns + move.turns / period * period) * cells +
            symmetry.cell[move.cell]] = action;
  }
  return sources;
}

}  // namespace

Sources plane_sources(const Frame& frame) {
  const ObservationLayout at(frame);
  Sources sources;
  const auto add_channel = [&](int first, int stride) {
    for (int cell = 0; cell < frame.cells(); ++cell) sources.push_back(first + stride * cell);
  };
  for (int side = 0; side < kSides; ++side) add_channel(at.arrows + side, kSides);
  for (const int part : {at.mine, at.theirs, at.empty}) add_channel(part, 1);
  for (int entry = at.my_arrows; entry < at.size; ++entry) add_channel(entry, 0);
  return sources;
}

TokenView token_view(const Games& games) {
  const Frame& frame = games.frame();
  const ObservationLayout at(frame);
  TokenView view;
  const auto add = [&](int source, int factor, int constant) {
    view.sources.push_back(source);
    view.factors.push_back(static_cast<std::int8_t>(factor));
    view.constants.push_back(static_cast<std::int8_t>(constant));
  };
  const auto copy = [&](int source) { add(source, 1, 0); };
  const auto fix = [&](int value) { add(0, 0, value); };
  const auto add_game = [&] {
    copy(at.seat);
    const GameSpec& one = games.home().spec();
    frame.shows_rules ? copy(at.turns) : fix(count(allowed_turns(one.rotation)));
    frame.shows_rules ? copy(at.hands_score) : fix(static_cast<int>(one.scoring));
  };
  for (int cell = 0; cell < frame.cells(); ++cell) {
    for (int side = 0; side < kSides; ++side) copy(at.arrows + cell * kSides + side);
    for (const int part : {at.mine, at.theirs, at.empty}) copy(part + cell);
    for (const int value : {0, cell / frame.columns, cell % frame.columns}) fix(value);
    add_game();
  }
  // The hands' arrows lie one after the other, and so do their flags.
  for (int slot = 0; slot < 2 * frame.slots; ++slot) {
    for (int side = 0; side < kSides; ++side) copy(at.my_arrows + slot * kSides + side);
    for (const int owner : {0, 1}) {
      add(at.my_hand + slot, static_cast<int>(slot / frame.slots == owner), 0);
    }
    fix(0);
    copy(at.my_hand + slot);
    fix(0);
    fix(0);
    add_game();
  }
  return view;
}

std::vector<ArraySymmetry> array_symmetries(const Games& games) {
  const Frame& frame = games.frame();
  const Game game = games.board();
  std::vector<ArraySymmetry> symmetries;
  for (const Symmetry& symmetry : symmetries_of(game)) {
    std::optional<HandImage> hand = listed_image(game, symmetry);
    if (!hand) hand = carried_image(game, frame.slots, symmetry);
    if (!hand) continue;
    symmetries.push_back(
        {observation_sources(frame, symmetry, *hand), action_sources(frame, symmetry, *hand)});
  }
  return symmetries;
}

}  // namespace boxilies
