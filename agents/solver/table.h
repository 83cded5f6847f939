#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "agents/solver/position.h"
#include "agents/solver/solver.h"

namespace boxilies::solving {

// All that the gain of a position depends on, bit for bit: equal keys mean equal gains. A game uses
// only the leading words, two on 3×3. The lowest kEntryBits are left free for the table.
using Key = std::array<std::uint64_t, 12>;
inline constexpr int kEntryBits = 24;

// Where a game's empty cells, hands and exposed sides go in a key.
class KeyLayout {
 public:
  // For a game with fixed stones.
  explicit KeyLayout(const Game& game);

  int words() const { return words_; }
  // Sides with `strongest` arrows or more can't be beaten and are left out. Early in the game,
  // positions that are images of one another get the same key.
  Key key_of(const Board& board, const Position& position, int strongest) const;

 private:
  using Offset = std::uint16_t;

  // The layout as one symmetry of the game sees it.
  struct View {
    std::array<Offset, kMaxCells> cell{};
    std::array<std::array<Offset, kMaxHand>, 2> slot{};
    std::array<std::array<Offset, kSides>, kMaxCells> side{};
  };

  static Key key_in(const View& view, const Board& board, const Position& position, int strongest);

  std::vector<View> views_;
  int words_ = 0;
};

// Proved bounds on gains, under whole keys. It doubles as it fills; once it may not, positions with
// few empty cells make room.
class Table {
 public:
  // `bytes` also covers the old table during a doubling.
  Table(int key_words, std::size_t bytes);

  // Wider than any gain if the position is unknown.
  Bounds find(const Key& key) const;
  void store(const Key& key, Bounds gain, int empties);

 private:
  std::size_t bucket_of(const std::uint64_t* key) const;
  bool holds(std::size_t entry, const std::uint64_t* key) const;
  void insert(const std::uint64_t* entry);
  void grow();

  std::size_t key_words_;
  std::size_t most_words_;
  std::size_t buckets_ = 1;
  std::size_t used_ = 0;
  // An entry is its key, with these in the free bits: 23..16 empty cells | 15..8 upper | 7..0 lower
  std::vector<std::uint64_t> words_;
};

}  // namespace boxilies::solving
