#include "agents/solver/key.h"

#include <algorithm>
#include <span>

namespace boxilies::solving {
namespace {

// Later on, the images of a position are seldom reached.
constexpr int kLastSymmetricPly = 3;

// A key is a sum over parts: the cells, and then these.
enum Part : std::uint8_t { kMyHand = kMaxCells, kTheirHand, kMyOpenStones, kParts };

constexpr std::array<Key, kParts> kSalts = [] {
  std::array<Key, kParts> salts{};
  for (int part = 0; part < kParts; ++part) {
    salts[part] = {derive_seed(0, part), derive_seed(1, part)};
  }
  return salts;
}();

void add(Key& key, int part, std::uint64_t value) {
  key[0] += scramble(value ^ kSalts[part][0]);
  key[1] += scramble(value + kSalts[part][1]);
}

Key key_of_sets(int seat, Bits my_hand, Bits their_hand, Bits my_open_stones) {
  Key key{};
  add(key, kMyHand, my_hand * 2 + seat);
  add(key, kTheirHand, their_hand);
  add(key, kMyOpenStones, my_open_stones);
  return key;
}

// The arrows that the mover and the opponent must beat from `cell`, where that can matter.
std::uint64_t sides_of(const Board& board, const Position& position, const Frontier& frontier,
                       int cell) {
  const auto for_seat = [&](int seat, std::uint32_t strongest, Bits victims) -> std::uint64_t {
    const std::uint32_t facing = board.facing(seat, cell);
    const std::uint32_t sides =
        board.sides_towards(cell, (frontier.open & victims) | frontier.open_twice) &
        ~sides_with_at_least(facing, strongest);
    return sides | (facing & arrows_on(sides));
  };
  return for_seat(position.seat, frontier.my_strongest, position.theirs) |
         for_seat(1 - position.seat, frontier.their_strongest, position.mine) << 32;
}

Bits image_of(Bits set, std::span<const std::uint8_t> images) {
  Bits image = 0;
  for (const int member : Members(set)) image |= bit(images[member]);
  return image;
}

std::uint64_t image_of_sides(std::uint64_t sides, const Symmetry& symmetry) {
  std::uint64_t image = 0;
  for (int side = 0; side < kSides; ++side) {
    image |= (sides >> (8 * side) & 0xff000000ff) << (8 * symmetry.side(side));
  }
  return image;
}

}  // namespace

Keys::Keys(const Game& game) {
  const std::vector<Symmetry> symmetries = symmetries_of(game);
  for (const Symmetry& symmetry : std::span(symmetries).subspan(1)) {
    View& view = views_.emplace_back(View{symmetry});
    for (int seat = 0; seat < 2; ++seat) {
      for (int slot = 0; slot < game.hand_size(seat); ++slot) {
        view.slot[seat][slot] = transformed(game, symmetry, seat, {slot, 0, 0}).slot;
      }
    }
  }
}

Key Keys::of(const Board& board, const Position& position, const Frontier& frontier) const {
  const int seat = position.seat;
  const Bits mine = frontier.open & position.mine;
  Key key = key_of_sets(seat, position.my_hand, position.their_hand, mine);
  for (const int cell : Members(position.empty)) {
    add(key, cell, sides_of(board, position, frontier, cell));
  }
  if (count(position.mine | position.theirs) > kLastSymmetricPly) return key;

  for (const auto& [symmetry, slot] : views_) {
    Key image =
        key_of_sets(seat, image_of(position.my_hand, slot[seat]),
                    image_of(position.their_hand, slot[1 - seat]), image_of(mine, symmetry.cell));
    for (const int cell : Members(position.empty)) {
      add(image, symmetry.cell[cell],
          image_of_sides(sides_of(board, position, frontier, cell), symmetry));
    }
    key = std::min(key, image);
  }
  return key;
}

}  // namespace boxilies::solving
