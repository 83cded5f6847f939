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

// Adds one position to a batch.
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
    for (int side = 0; side < kSides; ++side) position_.beaten_by[side] = hands_[1].beating(side);
    find_live_stones();
    add_nodes();
    add_hand(0);
    add_hand(1);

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
  using Moves = std::array<std::int32_t, node_row::kSafetyGrades>;

  int owner_of(int cell) const { return static_cast<int>(contains(state_.theirs, cell)); }
  bool faces_empty(int cell, int side) const {
    return (game_.neighbour_set(cell, side) & state_.empty) != 0;
  }

  // Hands only shrink, so a stone that the other hand can't capture now is safe for good.
  void find_live_stones() {
    Bits exposed = 0;
    for (const int cell : Members(state_.empty)) exposed |= game_.neighbours(cell);
    for (const int cell : Members(exposed & ~state_.empty)) {
      const int owner = owner_of(cell);
      int by_other = 0;
      int by_owner = 0;
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) {
        const int needed = state_.stones[cell].arrows(side) + 1;
        const Bits open = -static_cast<Bits>(faces_empty(cell, side));
        const Bits attackers = hands_[1 - owner].reaching(opposite(side), needed) & open;
        needed_[1 - owner] |= attackers & -static_cast<Bits>(count(attackers) == 1);
        by_other |= static_cast<int>(attackers != 0) << side;
        by_owner |= static_cast<int>((hands_[owner].reaching(opposite(side), needed) & open) != 0)
                    << side;
      }
      weak_sides_[cell] = {static_cast<std::uint8_t>(by_other),
                           static_cast<std::uint8_t>(by_owner)};
      live_ |= static_cast<Bits>(by_other != 0) << cell;
    }
  }

  void add_nodes() {
    const Bits nodes = state_.empty | live_;
    first_node_ = batch_.nodes();
    batch_.node_starts.push_back(first_node_ + count(nodes));
    features_ = grow(batch_.node_features, count(nodes) * kNodeFeatures);
    links_ = grow(batch_.links, count(nodes));
    int node = 0;
    for (const int cell : Members(nodes)) position_.node_of_cell[cell] = node++;

    for (int side = 0; side < kSides; ++side) {
      const auto safe_share = [&](int player) {
        const HandTable& hand = hands_[player];
        return share_of(count(hand.reaching(side, hands_[1 - player].safe_arrows(side))),
                        hand.size());
      };
      facing_empty_[side] = node_row::facing_empty(safe_share(0), safe_share(1));
    }
    for (Bits left = state_.empty; left != 0;) {
      const Bits region = region_of(std::countr_zero(left));
      for (const int cell : Members(region)) add_empty_cell(cell, count(region));
      odd_regions_ += count(region) % 2;
      left ^= region;
    }
    for (const int cell : Members(live_)) add_live_stone(cell);
  }

  Bits region_of(int cell) const {
    Bits region = 0;
    for (Bits found = bit(cell); found != region;) {
      const int next = std::countr_zero(found ^ region);
      region |= bit(next);
      found |= game_.neighbours(next) & state_.empty;
    }
    return region;
  }

  // Without branches, which couldn't be foreseen. Where there is no node, `other` is any cell.
  void link(int cell, int other, bool exists) {
    Batch::Links& links = links_[position_.node_of_cell[cell]];
    links.nodes[links.size] = first_node_ + position_.node_of_cell[other];
    links.size += static_cast<int>(exists);
  }

  void add_empty_cell(int cell, int region_size) {
    std::int32_t* const rows =
        features_ + std::ptrdiff_t{position_.node_of_cell[cell]} * kNodeFeatures;
    std::array<std::array<HandTable::BySide<int>, node_row::kSafetyGrades>, 2> needs;
    int neighbours = 0;
    int open_sides = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int other = game_.neighbour(cell, side) & (kMaxCells - 1);
      const bool is_empty = faces_empty(cell, side);
      const bool is_stone = (game_.neighbour_set(cell, side) & live_) != 0;
      const int owner = owner_of(other);
      const int arrows = state_.stones[other].arrows(opposite(side));
      const int here = 1 << opposite(side);
      const auto [by_other, by_owner] = weak_sides_[other];
      const int stone_row = node_row::facing_stone(
          owner, hands_[1 - owner].beating(opposite(side), arrows), (by_owner & here) != 0,
          (by_other & ~here) != 0, (by_owner & ~here) != 0);
      const int if_empty = -static_cast<int>(is_empty);
      const int if_stone = -static_cast<int>(is_stone);
      rows[side] = (facing_empty_[side] & if_empty) | (stone_row & if_stone);
      neighbours |= ((node_row::kEmpty & if_empty) | ((node_row::kMine + owner) & if_stone))
                    << (2 * side);
      open_sides |= (1 << side) & if_empty;
      link(cell, other, (if_empty | if_stone) != 0);
#pragma GCC unroll 2
      for (int player = 0; player < 2; ++player) {
        const int if_opposing = if_stone & -(owner ^ player);
        needs[player][0][side] = ((arrows + 1) & if_opposing) | (HandTable::kNever & ~if_opposing);
        needs[player][1][side] = hands_[1 - player].safe_arrows(side) & if_empty;
        needs[player][2][side] = hands_[1 - player].sound_arrows(side) & if_empty;
      }
    }
    rows[kSides] = node_row::shape(neighbours);
    rows[kSides + 1] = node_row::region(region_size);
    for (int player = 0; player < 2; ++player) {
      Moves& quiet = quiet_moves_[player][open_sides];
      const bool is_quiet =
          (game_.neighbours(cell) & live_ & (player == 0 ? state_.theirs : state_.mine)) == 0;
      Moves moves = quiet;
      if (!is_quiet || moves[0] == 0) {
        hands_[player].write_moves(player, needs[player], moves.data());
      }
      if (is_quiet) quiet = moves;
      std::ranges::copy(moves,
                        rows + kSides + 2 + std::ptrdiff_t{player} * node_row::kSafetyGrades);
    }
  }

  void add_live_stone(int cell) {
    std::int32_t* const rows =
        features_ + std::ptrdiff_t{position_.node_of_cell[cell]} * kNodeFeatures;
    const int owner = owner_of(cell);
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int arrows = state_.stones[cell].arrows(side);
      const bool is_open = faces_empty(cell, side);
      rows[side] = -static_cast<int>(is_open) &
                   node_row::exposed(owner, hands_[1 - owner].beating(side, arrows),
                                     hands_[owner].beating(side, arrows));
      link(cell, game_.neighbour(cell, side) & (kMaxCells - 1), is_open);
    }
  }

  void add_hand(int player) {
    const HandTable& hand = hands_[player];
    const HandTable& other = hands_[1 - player];
    batch_.stone_starts.push_back(batch_.stones() + hand.kinds());
    std::int32_t* rows = grow(batch_.stone_features, hand.kinds() * kStoneFeatures);
    for (int kind = 0; kind < hand.kinds(); ++kind, rows += kStoneFeatures) {
      const Stone stone = hand.kind(kind);
      const Bits slots = hand.slots_of(kind);
      const auto beaten_by = [&](int side) { return other.beating(side, stone.arrows(side)); };
#pragma GCC unroll 4
      for (int side = 0; side < kSides; ++side) {
        rows[side] = stone_row::side(beaten_by(side), other.beaten(side, stone.arrows(side)));
      }
      rows[kSides] = stone_row::axis(beaten_by(kNorth), beaten_by(kSouth));
      rows[kSides + 1] = stone_row::axis(beaten_by(kEast), beaten_by(kWest));
      rows[kSides + 2] = stone_row::copies(count(slots));
      rows[kSides + 3] = stone_row::needed((needed_[player] & slots) != 0);
      batch_.copies.push_back(static_cast<float>(count(slots)));
      if (player == 1) continue;
      for (const int slot : Members(slots)) position_.stone_of_slot[slot] = kind;
    }
  }

  const Game& game_;
  const State& state_;
  Batch& batch_;
  Batch::Position& position_;
  Hands hands_;
  Bits live_ = 0;
  std::array<Bits, 2> needed_{};
  // Of each stone: the sides that the other hand beats, and those that its owner's does.
  std::array<std::array<std::uint8_t, 2>, kMaxCells> weak_sides_{};
  HandTable::BySide<int> facing_empty_{};
  // Where a player can capture nothing, its moves depend only on which sides are open. Zeros until
  // they are known.
  std::array<std::array<Moves, 1 << kSides>, 2> quiet_moves_{};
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
