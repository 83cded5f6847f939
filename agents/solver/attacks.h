#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstddef>

#include "agents/solver/position.h"

namespace boxilies::solving {

// One player's captures, for a hand of up to `kSlots` stones. It tries all the stones in all their
// turns at once, as sets of options: bit `turns * kSlots + slot`.
template <int kSlots>
class Attacks {
 public:
  using Options = std::bitset<std::size_t{kSides} * kSlots>;

  struct Best {
    int captures;
    Options options;  // Those that capture so many.
  };

  // For a game with fixed stones.
  Attacks(const Game& game, int seat) : seat_(seat) {
    for (int slot = 0; slot < game.hand_size(seat); ++slot) {
      const Stone stone = game.stone(seat, slot, 0);
      for (const int turns : Members(game.turns_of(stone))) {
        add(turns * kSlots + slot, stone.turned(turns));
      }
    }
  }

  Options options_of(Bits hand) const {
    const Options two_turns = Options(hand) | Options(hand) << kSlots;
    return (two_turns | two_turns << (std::size_t{2} * kSlots)) & all_;
  }
  static Bits slots_of(const Options& options) {
    const Options two_turns = options | options >> (std::size_t{2} * kSlots);
    return ((two_turns | two_turns >> kSlots) & Options(lowest_bits(kSlots))).to_ullong();
  }
  // The options with more than `arrows` on `side`.
  const Options& beating(int side, int arrows) const { return beating_[side][arrows]; }
  std::uint32_t bytes(int option) const { return stones_[option]; }
  static int slot(int option) { return option % kSlots; }

  // Removes the lowest of some options and returns it.
  static int take_one(Options& options) {
    int option = 0;
    if constexpr (kSides * kSlots <= 64) {
      option = std::countr_zero(options.to_ullong());
    } else {
      while (!options[option]) ++option;
    }
    options[option] = false;
    return option;
  }

  // The most of `victims` that one of the options `among` captures from `cell`.
  [[gnu::always_inline]] Best best(const Board& board, const Options& among, int cell,
                                   Bits victims) const {
    const std::uint32_t facing = board.facing(seat_, cell);
    const auto capturing = [&](int side) {
      // Nothing beats kMaxArrows, which spares a branch.
      const int spared = -static_cast<int>((board.neighbour(cell, side) & victims) == 0);
      return beating(side, (facing >> (8 * side) | spared) & kMaxArrows) & among;
    };
    const Options north = capturing(kNorth);
    const Options east = capturing(kEast);
    const Options south = capturing(kSouth);
    const Options west = capturing(kWest);
    const std::array<Options, kSides + 1> at_least = {
        among, north | east | south | west,
        (north & east) | (south & west) | ((north | east) & (south | west)),
        (north & east & (south | west)) | (south & west & (north | east)),
        north & east & south & west};
    const int captures = static_cast<int>(at_least[1].any()) + static_cast<int>(at_least[2].any()) +
                         static_cast<int>(at_least[3].any()) + static_cast<int>(at_least[4].any());
    return {captures, at_least[captures]};
  }

 private:
  void add(int option, Stone stone) {
    all_.set(option);
    stones_[option] = stone.bytes();
    for (int side = 0; side < kSides; ++side) {
      for (int fewer = 0; fewer < stone.arrows(side); ++fewer) beating_[side][fewer].set(option);
    }
  }

  int seat_;
  Options all_;
  std::array<std::uint32_t, std::size_t{kSides} * kSlots> stones_{};
  std::array<std::array<Options, kMaxArrows + 1>, kSides> beating_{};
};

}  // namespace boxilies::solving
