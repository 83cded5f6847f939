#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "agents/network/conv/features.h"

namespace boxilies::conv {

template <typename T>
using BySide = std::array<T, kSides>;

// What the stones that one player still holds can show. A set of turned stones has four bits for
// each stone, so that one operation tries sixteen stones in all their turns.
class HandTable {
 public:
  static constexpr int kNever = kMaxArrows + 1;
  static constexpr int kStonesInWord = 16;
  static constexpr int kMostWords = (kMaxHand - 1) / kStonesInWord + 1;

  // The stones that allowed turns make of one another.
  struct Kind {
    Stone stone;
    std::uint8_t copies;
    std::uint8_t first;  // Its place among the stones in hand.
  };

  HandTable(const Game& game, const State& state, int player);

  int size() const { return size_; }
  int kinds() const { return kind_count_; }
  Kind kind(int index) const { return kinds_[index]; }
  const std::array<std::uint8_t, kMaxHand>& kind_of_slot() const { return kind_of_slot_; }

  // The share that beats a stone which shows so many arrows towards `side`.
  int beating(int side, int arrows) const { return beating(side)[arrows]; }
  const std::array<std::uint8_t, kNever>& beating(int side) const { return facing(side).beating; }
  // The share of the sides that these stones can show such a stone, which it beats.
  int beaten(int side, int arrows) const { return facing(side).beaten[arrows]; }
  // The fewest arrows towards `side` that none of these beats, and that at most half do.
  int safe_arrows(int side) const { return facing(side).safe; }
  int sound_arrows(int side) const { return facing(side).sound; }
  // If just one stone beats it, the set of that stone's place.
  Bits sole_beating(int side, int arrows) const {
    return Bits{facing(side).beaten_by_one >> arrows & 1U} << facing(side).strongest;
  }

  int words() const { return words_; }
  // Those that show at least so many arrows towards `side`, as a word of a set of turned stones.
  Bits showing(int word, int side, int arrows) const {
    const Bits unturned = at_least_[word][arrows];
    const Bits low = kFirstTurns * (0xf >> side);
    return ((unturned >> side & low) | (unturned << (kSides - side) & ~low)) & turns_;
  }
  // How many stones have a turn in such a word.
  static int stones_in(Bits turned) {
    turned |= turned >> 2;
    return count((turned | turned >> 1) & kFirstTurns);
  }
  int share(int stones) const { return kSharesOfHand[size_][stones]; }

 private:
  static constexpr Bits kFirstTurns = ~Bits{0} / 0xf;
  static constexpr auto kSharesOfHand = [] {
    std::array<std::array<std::uint8_t, kMaxHand + 1>, kMaxHand + 1> shares{};
    for (int whole = 0; whole <= kMaxHand; ++whole) {
      for (int part = 0; part <= whole; ++part) shares[whole][part] = share_of(part, whole);
    }
    return shares;
  }();

  // Against a stone in one direction.
  struct Facing {
    std::array<std::uint8_t, kNever> beating;
    std::array<std::uint8_t, kNever> beaten;
    std::uint16_t beaten_by_one;
    std::uint8_t strongest;
    std::uint8_t safe;
    std::uint8_t sound;
  };

  const Facing& facing(int side) const { return facings_[opposite(side) & sides_mask_]; }
  int list_stones(const Game& game, const State& state, int seat);
  void tabulate(int side, int most_arrows);

  int size_;
  int words_;
  Bits turns_;
  int sides_mask_;  // Directions that turns make alike share their tables.
  int kind_count_ = 0;
  std::array<Kind, kMaxHand> kinds_;
  std::array<std::uint8_t, kMaxHand> kind_of_slot_{};
  // Here a stone's four bits stand for its sides.
  std::array<std::array<Bits, kNever + 1>, kMostWords> at_least_;
  BySide<Facing> facings_;
};

// The leaves of one search come together, and most of their hands are alike.
class RecentHands {
 public:
  void add_to(Batch& batch, const Game& game, const State& state) {
    batch.add(game, state, table_of(game, state, 0), table_of(game, state, 1));
  }

 private:
  static constexpr int kPlaceBits = 5;
  struct Entry {
    std::uint64_t game = 0;
    Bits hand = 0;
    std::optional<HandTable> table;
  };

  const HandTable& table_of(const Game& game, const State& state, int player);

  std::array<std::array<Entry, 1 << kPlaceBits>, 2> seats_;
};

// What one hand can do on an empty cell, against the other.
class MoveSummary {
 public:
  MoveSummary(int player, const HandTable& hand, const HandTable& other)
      : player_(player), hand_(hand) {
    for (int word = 0; word < hand.words(); ++word) {
      list_careful(careful_[word][0], word, [&](int side) { return other.safe_arrows(side); });
      list_careful(careful_[word][1], word, [&](int side) { return other.sound_arrows(side); });
    }
  }

  // Writes its node_row::moves(), from the sides that face empty cells and the arrows that each
  // needs in order to capture.
  template <bool kCanCapture>
  void write(int open_sides, const BySide<std::uint8_t>& needs, std::int32_t* out) const {
    std::array<int, node_row::kSafetyGrades> levels{};
    std::array<int, node_row::kSafetyGrades> stones{};
    for (int word = 0; word < hand_.words(); ++word) {
      const auto capturing = [&](int side) {
        return kCanCapture ? hand_.showing(word, side, needs[side]) : 0;
      };
      const Bits north = capturing(kNorth);
      const Bits east = capturing(kEast);
      const Bits south = capturing(kSouth);
      const Bits west = capturing(kWest);
      const Bits one = north | east | south | west;
      const Bits two = (north & east) | (south & west) | ((north | east) & (south | west));
      const Bits three = (north & east & (south | west)) | (south & west & (north | east));
#pragma GCC unroll 3
      for (int safety = 0; safety < node_row::kSafetyGrades; ++safety) {
        const Bits able = safety == 0 ? ~Bits{0} : careful_[word][safety - 1].with(open_sides);
        const auto any = [&](Bits moves) { return static_cast<int>((able & moves) != 0); };
        levels[safety] = std::max(levels[safety], any(able) + any(one) + any(two) + any(three));
        stones[safety] += HandTable::stones_in(safety == 0 ? one : able);
      }
    }
#pragma GCC unroll 3
    for (int safety = 0; safety < node_row::kSafetyGrades; ++safety) {
      out[safety] = node_row::moves(player_, safety, levels[safety], hand_.share(stones[safety]));
    }
  }

 private:
  // The turned stones that show enough on each of some sides, in two halves of two sides.
  struct Careful {
    Bits with(int sides) const { return halves[0][sides & 3] & halves[1][sides >> 2]; }

    std::array<std::array<Bits, 4>, 2> halves;
  };

  template <typename Enough>
  void list_careful(Careful& careful, int word, const Enough& enough) const {
#pragma GCC unroll 2
    for (int side = 0; side < kSides; side += 2) {
      const Bits one = hand_.showing(word, side, enough(side));
      const Bits next = hand_.showing(word, side + 1, enough(side + 1));
      careful.halves[side / 2] = {hand_.showing(word, 0, 0), one, next, one & next};
    }
  }

  int player_;
  const HandTable& hand_;
  std::array<std::array<Careful, node_row::kSafetyGrades - 1>, HandTable::kMostWords> careful_;
};

}  // namespace boxilies::conv
