#include "env/game/game.h"

#include <algorithm>
#include <utility>

namespace boxilies {

std::vector<Stone> official_stones(int arrows, Rotation rotation) {
  std::vector<Stone> stones;
  for (int north = arrows; north >= 0; --north) {
    for (int east = arrows - north; east >= 0; --east) {
      for (int south = arrows - north - east; south >= 0; --south) {
        const Stone stone(north, east, south, arrows - north - east - south);
        if (stone == canonical(stone, rotation)) stones.push_back(stone);
      }
    }
  }
  return stones;
}

Game::Game(GameSpec spec) : spec_(std::move(spec)) {
  check_spec(spec_);
  cells_ = columns() * rows();
  open_cells_ = lowest_bits(cells_) & ~spec_.holes;

  for (int cell = 0; cell < cells_; ++cell) {
    const int row = cell / columns();
    const int column = cell % columns();
    const std::array<int, kSides> next = {
        row > 0 ? cell - columns() : kNoCell, column + 1 < columns() ? cell + 1 : kNoCell,
        row + 1 < rows() ? cell + columns() : kNoCell, column > 0 ? cell - 1 : kNoCell};
    for (int side = 0; side < kSides; ++side) {
      const bool open = next[side] != kNoCell && contains(open_cells_, next[side]);
      neighbour_[cell][side] = static_cast<std::int16_t>(open ? next[side] : kNoCell);
      neighbour_sets_[cell][side] = open ? bit(next[side]) : 0;
      neighbours_[cell] |= neighbour_sets_[cell][side];
    }
  }

  if (deals_stones()) {
    spec_.hands = {};
    for (int i = 0; i < kSetSize; ++i) pools_[i] = official_stones(i + 1, spec_.rotation);
    const int sets = (placements_of(0, length()) + kSetSize - 1) / kSetSize;
    hand_size_.fill(sets * kSetSize);
  } else {
    for (int seat = 0; seat < 2; ++seat) {
      hand_size_[seat] = static_cast<int>(spec_.hands[seat].size());
      std::ranges::transform(spec_.hands[seat], stones_[seat].begin(), &NamedStone::stone);
    }
  }
  slots_ = std::max(hand_size_[0], hand_size_[1]);

  key_ = derive_seed(open_cells_, columns() << 8 | static_cast<int>(spec_.rotation) << 4 |
                                      static_cast<int>(spec_.scoring));
  for (const Hand& hand : spec_.hands) {
    key_ = derive_seed(key_, hand.size());
    for (const NamedStone& entry : hand) key_ = derive_seed(key_, entry.stone.bits());
  }
}

State Game::start(std::uint32_t deal) const {
  return {.empty = open_cells_,
          .my_hand = lowest_bits(hand_size_[0]),
          .their_hand = lowest_bits(hand_size_[1]),
          .deal = deals_stones() ? deal : 0};
}

Game Game::dealt(std::uint32_t deal) const {
  if (!deals_stones()) return *this;
  GameSpec fixed = spec_;
  fixed.random_stones = false;
  for (int seat = 0; seat < 2; ++seat) {
    for (int slot = 0; slot < hand_size_[seat]; ++slot) {
      fixed.hands[seat].push_back({stone(seat, slot, deal), ""});
    }
  }
  return Game(std::move(fixed));
}

bool is_game_or_deal_of(const Game& played, const Game& game) {
  GameSpec spec = played.spec();
  if (game.deals_stones()) {
    spec.random_stones = true;
    spec.hands = {};
    spec.stone_rule = game.spec().stone_rule;
  }
  return spec == game.spec();
}

Stone Game::dealt_stone(int seat, int slot, std::uint32_t deal) const {
  const std::vector<Stone>& pool = pools_[slot % kSetSize];
  Random draw(std::uint64_t{deal} << 8 | static_cast<unsigned>(slot * 2 + seat));
  return pool[draw.below(static_cast<int>(pool.size()))];
}

}  // namespace boxilies
