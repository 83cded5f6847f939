#include "agents/solver/position.h"

namespace boxilies::solving {

Board::Board(const Game& game) {
  for (const int cell : Members(game.open_cells())) {
    neighbours_[cell] = game.neighbours(cell);
    for (int side = 0; side < kSides; ++side) {
      const int other = game.neighbour(cell, side);
      neighbour_[cell][side] = other == kNoCell ? 0 : bit(other);
      faced_[cell][side] = static_cast<std::uint8_t>(other == kNoCell ? kMaxCells : other);
    }
  }
}

Stones::Stones(const Game& game, int seat) {
  const Rotation rotation = game.spec().rotation;
  for (int index = 0; index < game.hand_size(seat); ++index) {
    Slot& slot = slots_[index];
    slot.stone = game.stone(seat, index, 0);
    for (int lower = 0; lower < index; ++lower) {
      if (canonical(slots_[lower].stone, rotation) == canonical(slot.stone, rotation)) {
        slot.equal_before |= bit(lower);
        repeats_ |= bit(index);
      }
    }
    for (int side = 0; side < kSides; ++side) {
      slot.strongest = std::max(slot.strongest, slot.stone.arrows(side));
    }
    for (const int turns : Members(game.turns_of(slot.stone))) {
      slot.turns[slot.turn_count] = static_cast<std::uint8_t>(turns);
      slot.bytes[slot.turn_count++] = slot.stone.turned(turns).bytes();
    }
  }
}

Frontier::Frontier(const Board& board, const std::array<Stones, 2>& stones,
                   const Position& position)
    : their_strongest(stones[1 - position.seat].strongest(position.their_hand)) {
  const int my_strongest = stones[position.seat].strongest(position.my_hand);
  strongest = std::max(my_strongest, their_strongest);
  Bits open_to_me = 0;
  Bits open_to_them = 0;
  for (const int cell : Members(position.empty)) {
    Bits mine_beat = 0;
    Bits theirs_beat = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int arrows = board.facing(cell, side);
      mine_beat |= board.neighbour(cell, side) & -static_cast<Bits>(arrows < my_strongest);
      theirs_beat |= board.neighbour(cell, side) & -static_cast<Bits>(arrows < their_strongest);
    }
    open_twice |= (open_to_me | open_to_them) & (mine_beat | theirs_beat);
    open_to_me |= mine_beat;
    open_to_them |= theirs_beat;
  }
  // Of the stones still to come, any but the last may end up with the other player too.
  const int empties = count(position.empty);
  least_gain = -count(open_to_them & position.mine) - empties / 2;
  most_gain = count(open_to_me & position.theirs) + (empties - 1) / 2;
}

}  // namespace boxilies::solving
