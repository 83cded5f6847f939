#include "agents/solver/position.h"

namespace boxilies::solving {

Board::Board(const Game& game) {
  for (const int cell : Members(game.open_cells())) {
    auto& on = neighbours_on_[cell];
    for (int side = 0; side < kSides; ++side) {
      for (Bits lower = 0; lower < bit(side); ++lower) {
        on[bit(side) | lower] = on[lower] | game.neighbour_set(cell, side);
      }
      const int other = game.neighbour(cell, side);
      faced_[cell][side] = static_cast<std::uint8_t>(other == kNoCell ? kMaxCells : other);
    }
  }
}

Stones::Stones(const Game& game, int seat) {
  const Rotation rotation = game.spec().rotation;
  for (int index = 0; index < game.hand_size(seat); ++index) {
    Slot& slot = slots_[index];
    const Stone stone = game.stone(seat, index, 0);
    for (int lower = 0; lower < index; ++lower) {
      if (canonical(game.stone(seat, lower, 0), rotation) == canonical(stone, rotation)) {
        slot.equal_before |= bit(lower);
        repeats_ |= bit(index);
      }
    }
    for (int side = 0; side < kSides; ++side) {
      slot.strongest = std::max(slot.strongest, stone.arrows(side));
    }
    slot.arrows = stone.total();
    for (const int turns : Members(game.turns_of(stone))) {
      for (int side = 0; side < kSides; ++side) {
        for (int fewer = 0; fewer < stone.turned(turns).arrows(opposite(side)); ++fewer) {
          beating_[side][fewer] |= bit(index);
        }
      }
      slot.turns[slot.turn_count] = static_cast<std::uint8_t>(turns);
      slot.bytes[slot.turn_count++] = stone.turned(turns).bytes();
    }
  }
}

Frontier::Frontier(const Board& board, const std::array<Stones, 2>& stones,
                   const Position& position)
    : my_strongest(stones[position.seat].strongest(position.my_hand) * kEachSide),
      their_strongest(stones[1 - position.seat].strongest(position.their_hand) * kEachSide) {
  auto& [open_to_me, open_to_them] = beaten;
  for (const int cell : Members(position.empty)) {
    const Bits mine_beat = board.beaten_by(position.seat, my_strongest, cell);
    const Bits theirs_beat = board.beaten_by(1 - position.seat, their_strongest, cell);
    open_twice |= (open_to_me | open_to_them) & (mine_beat | theirs_beat);
    beaten_twice[0] |= open_to_me & mine_beat;
    beaten_twice[1] |= open_to_them & theirs_beat;
    open_to_me |= mine_beat;
    open_to_them |= theirs_beat;
  }
  open = (open_to_them & position.mine) | (open_to_me & position.theirs);
  open_twice &= open;
  // Of the stones still to come, any but the last may end up with the other player too.
  const int empties = count(position.empty);
  least_gain = -count(open_to_them & position.mine) - empties / 2;
  most_gain = count(open_to_me & position.theirs) + (empties - 1) / 2;
}

}  // namespace boxilies::solving
