#include "agents/network/conv/hand.h"

#include <algorithm>
#include <bit>

namespace boxilies::conv {

[[gnu::flatten]] HandTable::HandTable(const Game& game, const State& state, int player)
    : size_(count(state.hand_of(state.seat() ^ player))),
      words_(std::max(size_ - 1, 0) / kStonesInWord + 1),
      turns_(kFirstTurns * allowed_turns(game.spec().rotation)),
      sides_mask_(kSides / count(turns_ & 0xf) - 1) {
  const int most_arrows = list_stones(game, state, state.seat() ^ player);
  for (int word = 0; word < words_; ++word) {
    Bits stronger = 0;
#pragma GCC unroll 16
    for (int arrows = kMaxArrows; arrows >= 0; --arrows) {
      at_least_[word][arrows] = stronger |= at_least_[word][arrows];
    }
  }
  for (int side = 0; side <= sides_mask_; ++side) tabulate(side, most_arrows);
}

// Leaves in at_least_ the sides with exactly so many arrows, and returns the most.
int HandTable::list_stones(const Game& game, const State& state, int seat) {
  for (int word = 0; word < words_; ++word) at_least_[word].fill(0);
  std::array<std::uint8_t, kMaxHand> kind_at;
  int most_arrows = 0;
  int place = 0;
  for (const int slot : Members(state.hand_of(seat))) {
    const Stone stone = canonical(game.stone(seat, slot, state.deal), game.spec().rotation);
    const int own_word = place / kStonesInWord;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      at_least_[own_word][stone.arrows(side)] |= bit(place % kStonesInWord * kSides + side);
      most_arrows = std::max(most_arrows, stone.arrows(side));
    }
    int first = -kStonesInWord;
    Bits equal = 0;
    for (const auto* exactly = at_least_.data(); equal == 0; ++exactly, first += kStonesInWord) {
      equal = (*exactly)[stone.arrows(0)] & (*exactly)[stone.arrows(1)] >> 1 &
              (*exactly)[stone.arrows(2)] >> 2 & (*exactly)[stone.arrows(3)] >> 3 & kFirstTurns;
    }
    first += std::countr_zero(equal) / kSides;
    kind_at[place] = kind_count_;
    kinds_[kind_count_] = {stone, 0, static_cast<std::uint8_t>(place)};
    kind_of_slot_[slot] = kind_at[first];
    ++kinds_[kind_at[first]].copies;
    kind_count_ += static_cast<int>(first == place++);
  }
  return most_arrows;
}

void HandTable::tabulate(int side, int most_arrows) {
  // The sides that allowed turns bring there.
  const Bits turnable = turns_ << side;
  const int sides = size_ * count(turns_ & 0xf);
  Facing& facing = facings_[side];
  facing.beating.fill(0);
  facing.beaten.fill(share_of(sides, sides));
  facing.beaten[0] = 0;
  int beaten_by_one = 0;
  int strongest = 0;
  int safe = 0;
  int sound = 0;
  for (int arrows = 1; arrows <= most_arrows; ++arrows) {
    int stones = 0;
    int as_strong = 0;
    for (int word = 0; word < words_; ++word) {
      const Bits strong = at_least_[word][arrows] & turnable;
      stones += stones_in(strong);
      as_strong += count(strong);
      strongest =
          strong != 0 ? word * kStonesInWord + std::countr_zero(strong) / kSides : strongest;
    }
    facing.beaten[arrows] = share_of(sides - as_strong, sides);
    facing.beating[arrows - 1] = share(stones);
    beaten_by_one |= static_cast<int>(stones == 1) << (arrows - 1);
    safe += static_cast<int>(stones != 0);
    sound += static_cast<int>(2 * stones > size_);
  }
  facing.beaten_by_one = beaten_by_one;
  facing.strongest = strongest;
  facing.safe = safe;
  facing.sound = sound;
}

const HandTable& RecentHands::table_of(const Game& game, const State& state, int player) {
  const std::uint64_t dealt = game.key() + state.deal;
  const Bits hand = player == 0 ? state.my_hand : state.their_hand;
  Entry& entry = seats_[state.seat() ^ player][(dealt + hand) * kGoldenGamma >> (64 - kPlaceBits)];
  if (entry.game == dealt && entry.hand == hand && entry.table) return *entry.table;
  entry.game = dealt;
  entry.hand = hand;
  return entry.table.emplace(game, state, player);
}

}  // namespace boxilies::conv
