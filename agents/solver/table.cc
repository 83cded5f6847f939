#include "agents/solver/table.h"

#include <algorithm>
#include <utility>

#include "env/game/symmetry.h"

namespace boxilies::solving {
namespace {

constexpr int kWordBits = 64;
// The owner, and the arrows plus one: 0 is a side that doesn't matter.
constexpr int kSideBits = 5;
// Later on, the images of a position are seldom reached.
constexpr int kLastSymmetricPly = 3;

constexpr std::size_t kBucketEntries = 4;
constexpr std::uint64_t kKeyMask = ~lowest_bits(kEntryBits);
constexpr int kGainOffset = 128;

int empties_of(std::uint64_t entry) { return static_cast<std::uint8_t>(entry >> 16); }

}  // namespace

KeyLayout::KeyLayout(const Game& game) {
  int next = kEntryBits;
  const auto reserve = [&](int bits) {
    if (next % kWordBits + bits > kWordBits) next += kWordBits - next % kWordBits;
    return static_cast<Offset>(std::exchange(next, next + bits));
  };
  View plain;
  for (const int cell : Members(game.open_cells())) plain.cell[cell] = reserve(1);
  for (int seat = 0; seat < 2; ++seat) {
    for (int slot = 0; slot < game.hand_size(seat); ++slot) plain.slot[seat][slot] = reserve(1);
  }
  // Two neighbours share a field: it is used only while just one of them is empty.
  for (const int cell : Members(game.open_cells())) {
    for (const int side : {kEast, kSouth}) {
      const int other = game.neighbour(cell, side);
      if (other == kNoCell) continue;
      plain.side[cell][side] = plain.side[other][opposite(side)] = reserve(kSideBits);
    }
  }
  words_ = (next + kWordBits - 1) / kWordBits;

  for (const Symmetry& symmetry : symmetries_of(game)) {
    View& view = views_.emplace_back();
    for (const int cell : Members(game.open_cells())) {
      view.cell[cell] = plain.cell[symmetry.cell[cell]];
      for (int side = 0; side < kSides; ++side) {
        view.side[cell][side] = plain.side[symmetry.cell[cell]][symmetry.side(side)];
      }
    }
    for (int seat = 0; seat < 2; ++seat) {
      for (int slot = 0; slot < game.hand_size(seat); ++slot) {
        const Move image = transformed(game, symmetry, seat, {slot, 0, 0});
        view.slot[seat][slot] = plain.slot[seat][image.slot];
      }
    }
  }
}

Key KeyLayout::key_of(const Board& board, const Position& position, int strongest) const {
  Key key = key_in(views_[0], board, position, strongest);
  if (count(position.mine | position.theirs) > kLastSymmetricPly) return key;
  for (std::size_t view = 1; view < views_.size(); ++view) {
    key = std::min(key, key_in(views_[view], board, position, strongest));
  }
  return key;
}

Key KeyLayout::key_in(const View& view, const Board& board, const Position& position,
                      int strongest) {
  Key key{};
  const auto put = [&](Offset offset, std::uint64_t value) {
    key[offset / kWordBits] |= value << (offset % kWordBits);
  };
  for (const int slot : Members(position.my_hand)) put(view.slot[position.seat][slot], 1);
  for (const int slot : Members(position.their_hand)) put(view.slot[1 - position.seat][slot], 1);
  for (const int cell : Members(position.empty)) {
    put(view.cell[cell], 1);
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const Bits stone = board.neighbour(cell, side) & ~position.empty;
      const int arrows = board.facing(cell, side);
      const int matters = static_cast<int>(stone != 0) & static_cast<int>(arrows < strongest);
      const int code = (arrows + 1) * 2 + static_cast<int>((stone & position.mine) != 0);
      put(view.side[cell][side], code & -matters);
    }
  }
  return key;
}

Table::Table(int key_words, std::size_t bytes)
    : key_words_(key_words),
      most_words_(bytes / sizeof(std::uint64_t)),
      words_(kBucketEntries * key_words_) {}

Bounds Table::find(const Key& key) const {
  const std::size_t bucket = bucket_of(key.data());
  for (std::size_t way = 0; way < kBucketEntries; ++way) {
    const std::size_t entry = bucket + way * key_words_;
    if (!holds(entry, key.data())) continue;
    return {static_cast<std::uint8_t>(words_[entry]) - kGainOffset,
            static_cast<std::uint8_t>(words_[entry] >> 8) - kGainOffset};
  }
  return {-kGainOffset, kGainOffset - 1};
}

void Table::store(const Key& key, Bounds gain, int empties) {
  if (used_ * 2 > buckets_ * kBucketEntries && words_.size() * 3 <= most_words_) grow();
  Key entry = key;
  entry[0] |= empties << 16 | (gain.upper + kGainOffset) << 8 | (gain.lower + kGainOffset);
  insert(entry.data());
}

std::size_t Table::bucket_of(const std::uint64_t* key) const {
  std::uint64_t hash = scramble(key[0] & kKeyMask);
  for (std::size_t word = 1; word < key_words_; ++word) hash = scramble(hash ^ key[word]);
  return (hash & (buckets_ - 1)) * kBucketEntries * key_words_;
}

// A free entry is all zeros, and no key is: some cell is empty.
bool Table::holds(std::size_t entry, const std::uint64_t* key) const {
  std::uint64_t difference = (words_[entry] ^ key[0]) & kKeyMask;
  for (std::size_t word = 1; word < key_words_; ++word) {
    difference |= words_[entry + word] ^ key[word];
  }
  return difference == 0;
}

void Table::insert(const std::uint64_t* entry) {
  const std::size_t bucket = bucket_of(entry);
  std::size_t place = bucket;
  for (std::size_t way = 0; way < kBucketEntries; ++way) {
    const std::size_t other = bucket + way * key_words_;
    if (holds(other, entry)) {
      place = other;
      break;
    }
    if (empties_of(words_[other]) < empties_of(words_[place])) place = other;
  }
  if (words_[place] == 0) ++used_;
  std::copy_n(entry, key_words_, &words_[place]);
}

void Table::grow() {
  const std::vector<std::uint64_t> old =
      std::exchange(words_, std::vector<std::uint64_t>(words_.size() * 2));
  buckets_ *= 2;
  used_ = 0;
  for (std::size_t entry = 0; entry < old.size(); entry += key_words_) {
    if (old[entry] != 0) insert(&old[entry]);
  }
}

}  // namespace boxilies::solving
