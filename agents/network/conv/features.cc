#include "agents/network/conv/features.h"

#include <algorithm>
#include <bit>
#include <span>

#include "agents/network/conv/hand.h"
#include "env/game/rules.h"

namespace boxilies::conv {
namespace {

// Numbers the patterns of four neighbours so that turns and mirror images share a number.
constexpr auto kShapeNumbers = [] {
  std::array<std::uint8_t, 256> numbers{};
  std::uint8_t next = 0;
  for (int pattern = 0; pattern < 256; ++pattern) {
    const int mirrored = (pattern & 0x33) | (pattern & 0x0c) << 4 | (pattern & 0xc0) >> 4;
    int least = pattern;
    for (int turns = 0; turns < kSides; ++turns) {
      for (const int image : {pattern, mirrored}) {
        least = std::min<int>(least, std::rotl(static_cast<std::uint8_t>(image), 2 * turns));
      }
    }
    numbers[pattern] = least == pattern ? next++ : numbers[least];
  }
  return numbers;
}();
static_assert(kShapeNumbers.back() + 1 == node_row::kShapes);

template <typename T>
T* grow(std::vector<T>& list, int by) {
  list.resize(list.size() + by);
  return list.data() + list.size() - by;
}

// The mover's, and the other.
struct Hands {
  const HandTable& operator[](int player) const { return *tables[player]; }

  std::array<const HandTable*, 2> tables;
};

// Adds one position to a batch. Few of its branches could be foreseen, so it has masks in their
// place, and few loops.
class Encoder {
 public:
  Encoder(const Game& game, const State& state, Hands hands, Batch& batch)
      : game_(game),
        state_(state),
        batch_(batch),
        position_(batch.positions.emplace_back()),
        hands_(hands) {}

  void run() {
    position_.game = &game_;
    position_.empty = state_.empty;
    position_.lead = margin_without_captures(game_, state_);
    position_.stone_of_slot = hands_[0].kind_of_slot();
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) position_.beaten_by[side] = hands_[1].beating(side);
    find_live_stones();
    number_nodes();
    add_empty_cells();
    for (const Contact contact : std::span(contacts_).first(contact_count_)) add_contact(contact);
    for (const int cell : Members(state_.empty)) {
      rows_of(cell)[kSides] = node_row::shape(around_[cell].neighbours);
    }
    for (int player = 0; player < 2; ++player) {
      add_moves(player);
      add_hand(player);
    }

    const int empties = count(state_.empty);
    const auto rows = {position_row::empties(empties),
                       position_row::spare(0, hands_[0].size() - placements_of(0, empties)),
                       position_row::spare(1, hands_[1].size() - placements_of(1, empties)),
                       position_row::rotation(game_.spec().rotation),
                       position_row::odd_regions(odd_regions_),
                       position_row::lead(position_.lead)};
    batch_.position_features.insert(batch_.position_features.end(), rows);
  }

 private:
  // A side of a live stone that faces an empty cell.
  struct Contact {
    std::uint8_t cell;
    std::uint8_t side;
    // The stone's open sides that the other hand beats, and those that its owner's does.
    std::uint8_t by_other;
    std::uint8_t by_owner;
  };
  // Of an empty cell.
  struct Around {
    std::array<BySide<std::uint8_t>, 2> needs;  // The arrows with which each player captures.
    std::uint8_t open_sides;
    std::uint8_t neighbours;
  };

  int owner_of(int cell) const { return static_cast<int>(contains(state_.theirs, cell)); }
  std::int32_t* rows_of(int cell) const {
    return features_ + std::ptrdiff_t{position_.node_of_cell[cell]} * kNodeFeatures;
  }
  int if_open(int cell, int side) const {
    return -static_cast<int>((game_.neighbour_set(cell, side) & state_.empty) != 0);
  }

  // Hands only shrink, so a stone that the other hand can't capture now is safe for good.
  void find_live_stones() {
    Bits exposed = 0;
    for (const int cell : Members(state_.empty)) exposed |= game_.neighbours(cell);
    for (const int cell : Members(exposed & ~state_.empty)) {
      const int owner = owner_of(cell);
      int open = 0;
      int by_other = 0;
      int by_owner = 0;
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) {
        const int arrows = state_.stones[cell].arrows(side);
        open |= if_open(cell, side) & (1 << side);
        by_other |= static_cast<int>(arrows < hands_[1 - owner].safe_arrows(side)) << side;
        by_owner |= static_cast<int>(arrows < hands_[owner].safe_arrows(side)) << side;
      }
      const bool is_live = (by_other & open) != 0;
      live_ |= static_cast<Bits>(is_live) << cell;
      Contact contact = {static_cast<std::uint8_t>(cell), 0,
                         static_cast<std::uint8_t>(by_other & open),
                         static_cast<std::uint8_t>(by_owner & open)};
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) {
        contact.side = side;
        contacts_[contact_count_] = contact;
        contact_count_ += open >> side & static_cast<int>(is_live);
      }
    }
  }

  void number_nodes() {
    const Bits nodes = state_.empty | live_;
    first_node_ = batch_.nodes();
    batch_.node_starts.push_back(first_node_ + count(nodes));
    features_ = grow(batch_.node_features, count(nodes) * kNodeFeatures);
    links_ = grow(batch_.links, count(nodes));
    for (int node = 0; const int cell : Members(nodes)) {
      links_[node].fill(Batch::kNoNode);
      position_.node_of_cell[cell] = node++;
    }
  }

  // As if no stone were live. It goes through one region after another.
  void add_empty_cells() {
    BySide<int> facing_empty;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const auto safe_share = [&](int player) {
        const int safe = hands_[1 - player].safe_arrows(side);
        return safe == 0 ? share_of(hands_[player].size(), hands_[player].size())
                         : hands_[player].beating(opposite(side), safe - 1);
      };
      facing_empty[side] = node_row::facing_empty(safe_share(0), safe_share(1));
    }
    std::array<std::uint8_t, kMaxCells> region_of;
    std::array<std::uint8_t, kMaxCells> sizes{};
    int region = -1;
    for (Bits left = state_.empty, found = 0; left != 0;) {
      const bool is_new = (found & left) == 0;
      const int cell = std::countr_zero(left & (found | -static_cast<Bits>(is_new)));
      left ^= bit(cell);
      found |= game_.neighbours(cell);
      region += static_cast<int>(is_new);
      region_of[cell] = region;
      odd_regions_ += ++sizes[region] % 2 * 2 - 1;
      add_empty_cell(cell, facing_empty);
    }
    for (const int cell : Members(state_.empty)) {
      rows_of(cell)[kSides + 1] = node_row::region(sizes[region_of[cell]]);
    }
  }

  void add_empty_cell(int cell, const BySide<int>& facing_empty) {
    std::int32_t* const rows = rows_of(cell);
    Batch::Links& links = links_[position_.node_of_cell[cell]];
    int open_sides = 0;
    int neighbours = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int open = if_open(cell, side);
      const int other = game_.neighbour(cell, side) & (kMaxCells - 1);
      rows[side] = facing_empty[side] & open;
      static_assert(Batch::kNoNode == -1);
      links[side] = (first_node_ + position_.node_of_cell[other]) | ~open;
      open_sides |= 1 << side & open;
      neighbours |= node_row::kEmpty << (2 * side) & open;
    }
    constexpr BySide<std::uint8_t> kNone = {HandTable::kNever, HandTable::kNever, HandTable::kNever,
                                            HandTable::kNever};
    around_[cell] = {{kNone, kNone},
                     static_cast<std::uint8_t>(open_sides),
                     static_cast<std::uint8_t>(neighbours)};
  }

  void add_contact(Contact contact) {
    const auto [cell, side, by_other, by_owner] = contact;
    const int empty = game_.neighbour(cell, side);
    const int back = opposite(side);
    const int owner = owner_of(cell);
    const int arrows = state_.stones[cell].arrows(side);
    const int share = hands_[1 - owner].beating(side, arrows);
    const int here = 1 << side;
    rows_of(cell)[side] = node_row::exposed(owner, share, hands_[owner].beating(side, arrows));
    rows_of(empty)[back] = node_row::facing_stone(owner, share, (by_owner & here) != 0,
                                                  (by_other & ~here) != 0, (by_owner & ~here) != 0);
    links_[position_.node_of_cell[cell]][side] = first_node_ + position_.node_of_cell[empty];
    links_[position_.node_of_cell[empty]][back] = first_node_ + position_.node_of_cell[cell];
    around_[empty].needs[1 - owner][back] = arrows + 1;
    around_[empty].neighbours |= (node_row::kMine + owner) << (2 * back);
    capturing_[1 - owner] |= static_cast<Bits>(share != 0) << empty;
    needed_[1 - owner] |= hands_[1 - owner].sole_beating(side, arrows);
  }

  void add_moves(int player) {
    const MoveSummary summary(player, hands_[player], hands_[1 - player]);
    const std::ptrdiff_t first = kSides + 2 + player * node_row::kSafetyGrades;
    for (const int cell : Members(capturing_[player])) {
      summary.write<true>(around_[cell].open_sides, around_[cell].needs[player],
                          rows_of(cell) + first);
    }
    for (const int cell : Members(state_.empty ^ capturing_[player])) {
      summary.write<false>(around_[cell].open_sides, {}, rows_of(cell) + first);
    }
  }

  void add_hand(int player) {
    const HandTable& hand = hands_[player];
    const HandTable& other = hands_[1 - player];
    batch_.stone_starts.push_back(batch_.stones() + hand.kinds());
    std::int32_t* rows = grow(batch_.stone_features, hand.kinds() * kStoneFeatures);
    for (int kind = 0; kind < hand.kinds(); ++kind, rows += kStoneFeatures) {
      const auto [stone, copies, first] = hand.kind(kind);
      BySide<int> beaten_by;
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) {
        beaten_by[side] = other.beating(side, stone.arrows(side));
        rows[side] = stone_row::side(beaten_by[side], other.beaten(side, stone.arrows(side)));
      }
      rows[kSides] = stone_row::axis(beaten_by[kNorth], beaten_by[kSouth]);
      rows[kSides + 1] = stone_row::axis(beaten_by[kEast], beaten_by[kWest]);
      rows[kSides + 2] = stone_row::copies(copies);
      rows[kSides + 3] = stone_row::needed(contains(needed_[player], first));
      batch_.copies.push_back(copies);
    }
  }

  const Game& game_;
  const State& state_;
  Batch& batch_;
  Batch::Position& position_;
  Hands hands_;
  Bits live_ = 0;
  std::array<Bits, 2> capturing_{};  // The empty cells on which each player can.
  std::array<Bits, 2> needed_{};     // Places in each hand.
  std::array<Contact, std::size_t{2} * kMaxCells> contacts_;
  int contact_count_ = 0;
  std::array<Around, kMaxCells> around_;
  int odd_regions_ = 0;
  int first_node_ = 0;
  std::int32_t* features_ = nullptr;
  Batch::Links* links_ = nullptr;
};

}  // namespace

int node_row::shape(int neighbours) { return exposed(2, 0, 0) + kShapeNumbers[neighbours]; }

void Batch::clear() {
  positions.clear();
  position_features.clear();
  node_starts.resize(1);
  node_features.clear();
  links.clear();
  stone_starts.resize(1);
  stone_features.clear();
  copies.clear();
}

void Batch::add(const Game& game, const State& state) {
  add(game, state, HandTable(game, state, 0), HandTable(game, state, 1));
}

[[gnu::flatten, gnu::noinline]] void Batch::add(const Game& game, const State& state,
                                                const HandTable& mine, const HandTable& theirs) {
  Encoder(game, state, {{&mine, &theirs}}, *this).run();
}

}  // namespace boxilies::conv
