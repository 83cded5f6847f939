#include <algorithm>

#include "env/base/simd_targets.h"
#include "env/vector/lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "env/vector/lanes_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "env/vector/lane_output-inl.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

// Every function handles the lanes in parts of one register, which starts at lane `first`.
using Flags = hn::Mask<ByteTag>;
constexpr hn::CappedTag<std::int32_t, kLanes> kWords;
constexpr hn::Rebind<std::uint8_t, decltype(kWords)> kWordBytes;
constexpr int kWordLanes = hn::MaxLanes(kWords);

// 1 for each turn of each slot that may be played.
using Choices = std::array<Plane, std::size_t{kMaxHand} * kSides>;

HWY_INLINE Bytes splat(int value) { return hn::Set(kBytes, static_cast<std::uint8_t>(value)); }
HWY_INLINE Bytes load(const Plane& plane, int first) { return hn::Load(kBytes, &plane[first]); }
HWY_INLINE void store(Bytes value, Plane& plane, int first) {
  hn::Store(value, kBytes, &plane[first]);
}
HWY_INLINE Bytes ones_where(Flags flags) { return hn::IfThenElseZero(flags, splat(1)); }

HWY_INLINE Flags flags_of(Bits lanes, int first) {
  const Bits part = lanes >> first;
  return hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&part));
}

template <class Tag>
HWY_INLINE Bits bits_of(Tag tag, hn::Mask<Tag> flags, int first) {
  Bits part = 0;
  hn::StoreMaskBits(tag, flags, reinterpret_cast<std::uint8_t*>(&part));
  return part << first;
}

HWY_INLINE Bytes sum_of(const Plane* planes, int size, int first) {
  Bytes sum = splat(0);
  for (int i = 0; i < size; ++i) sum = hn::Add(sum, load(planes[i], first));
  return sum;
}

// Each lane's entry of the plane that its index names.
HWY_INLINE Bytes pick(const Plane* planes, int size, Bytes index, int first) {
  Bytes picked = splat(0);
  for (int i = 0; i < size; ++i) {
    picked = hn::IfThenElse(hn::Eq(index, splat(i)), load(planes[i], first), picked);
  }
  return picked;
}

// The index of each lane's 1 that has `rank` others before it.
HWY_INLINE Bytes nth_one(const Plane* planes, int size, Bytes rank, int first) {
  Bytes wanted = hn::Add(rank, splat(1));
  Bytes index = splat(0);
  for (int i = 0; i < size; ++i) {
    wanted = hn::SaturatedSub(wanted, load(planes[i], first));
    index = hn::Add(index, hn::Min(wanted, splat(1)));
  }
  return index;
}

// As distinct_turns() has it.
void find_choices(const LaneRules& rules, const Plane* planes, Bits running, Plane* out) {
  const ObservationLayout layout = rules.layout;
  const int slots = rules.frame.slots;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    const Flags runs = flags_of(running, first);
    const Bytes allowed = load(planes[layout.turns], first);
    const Bytes quarter_allowed = ones_where(hn::Eq(allowed, splat(kSides)));
    const Bytes half_allowed = ones_where(hn::Ne(allowed, splat(1)));
    for (int slot = 0; slot < slots; ++slot) {
      const Plane* const arrows = planes + layout.my_arrows + slot * kSides;
      const Bytes north = load(arrows[kNorth], first);
      const Bytes east = load(arrows[kEast], first);
      const Flags half_repeats = hn::And(hn::Eq(north, load(arrows[kSouth], first)),
                                         hn::Eq(east, load(arrows[kWest], first)));
      const Flags quarter_repeats = hn::And(half_repeats, hn::Eq(north, east));
      const Bytes held = hn::IfThenElseZero(runs, load(planes[layout.my_hand + slot], first));
      const Bytes turnable = hn::IfThenZeroElse(half_repeats, held);
      Plane* const turns = &out[slot * kSides];
      store(held, turns[0], first);
      store(hn::And(hn::IfThenZeroElse(quarter_repeats, held), quarter_allowed), turns[1], first);
      store(hn::And(turnable, half_allowed), turns[2], first);
      store(hn::And(turnable, quarter_allowed), turns[3], first);
    }
  }
}

using Stones = std::array<Bytes, kSides>;

// Takes the chosen stones out of the movers' hands, and turns them.
HWY_INLINE Stones take_stones(const LaneRules& rules, Plane* planes, Bytes choice, int first) {
  const Bytes chosen_slot = hn::ShiftRight<2>(choice);
  Plane* const hand = planes + rules.layout.my_hand;
  Plane* const arrows = planes + rules.layout.my_arrows;
  Stones stones = {splat(0), splat(0), splat(0), splat(0)};
  for (int slot = 0, slots = rules.frame.slots; slot < slots; ++slot) {
    const Bytes taken = hn::VecFromMask(kBytes, hn::Eq(chosen_slot, splat(slot)));
    store(hn::AndNot(taken, load(hand[slot], first)), hand[slot], first);
    HWY_UNROLL(4)
    for (int side = 0; side < kSides; ++side) {
      const Bytes held = load(arrows[slot * kSides + side], first);
      stones[side] = hn::OrAnd(stones[side], taken, held);
      store(hn::AndNot(taken, held), arrows[slot * kSides + side], first);
    }
  }
  for (const int turns : {1, 2}) {
    const Flags turning = hn::TestBit(choice, splat(turns));
    const Stones before = stones;
    HWY_UNROLL(4)
    for (int side = 0; side < kSides; ++side) {
      stones[side] =
          hn::IfThenElse(turning, before[(side + kSides - turns) % kSides], before[side]);
    }
  }
  return stones;
}

HWY_INLINE void place_stones(const LaneRules& rules, Plane* planes, Stones stones, Bytes target,
                             int first) {
  const ObservationLayout layout = rules.layout;
  for (const int cell : Members(rules.board.open_cells())) {
    const Flags here = hn::Eq(target, splat(cell));
    Bytes beaten = splat(0);
    HWY_UNROLL(4)
    for (int side = 0; side < kSides; ++side) {
      Plane& plane = planes[layout.arrows + cell * kSides + side];
      const Bytes arrows = load(plane, first);
      store(hn::IfThenElse(here, stones[side], arrows), plane, first);
      const int other = rules.board.neighbour(cell, side);
      if (other == kNoCell) continue;
      const Bytes excess = hn::SaturatedSub(stones[opposite(side)], arrows);
      beaten = hn::Or(beaten, hn::IfThenElseZero(hn::Eq(target, splat(other)), excess));
    }
    Plane& mine = planes[layout.mine + cell];
    Plane& theirs = planes[layout.theirs + cell];
    Plane& empty = planes[layout.empty + cell];
    const Bytes captured = hn::Min(beaten, load(theirs, first));
    store(hn::Or(load(mine, first), hn::Or(captured, ones_where(here))), mine, first);
    store(hn::Xor(load(theirs, first), captured), theirs, first);
    store(hn::IfThenZeroElse(here, load(empty, first)), empty, first);
  }
}

void restart(const LaneRules& rules, Plane* planes, Bits chosen) {
  const std::span<const std::int8_t> start = rules.first_planes;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    const Flags flags = flags_of(chosen, first);
    if (hn::AllFalse(kBytes, flags)) continue;
    if (rules.frame.shows_rules) {
      const Bytes kept = hn::VecFromMask(kBytes, hn::Not(flags));
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < start.size(); ++i) {
        store(hn::And(kept, load(planes[i], first)), planes[i], first);
      }
      continue;
    }
    for (std::size_t i = 0; i < start.size(); ++i) {
      store(hn::IfThenElse(flags, splat(start[i]), load(planes[i], first)), planes[i], first);
    }
  }
}

void decode(const LaneRules& rules, const std::int32_t* actions, LaneMoves& moves) {
  // A product with the rounded-up reciprocal is the exact quotient for every action number.
  constexpr int kPrecision = 20;
  static_assert(kMaxHand * kSides * kMaxCells * kMaxCells < 1 << kPrecision);
  const auto cells = hn::Set(kWords, rules.frame.cells());
  const auto reciprocal = hn::Set(kWords, (1 << kPrecision) / rules.frame.cells() + 1);
  const auto last = hn::Set(kWords, rules.frame.action_count() - 1);
  Bits in_range = 0;
  for (int first = 0; first < kLanes; first += kWordLanes) {
    const auto given = hn::LoadU(kWords, actions + first);
    const auto action = hn::Clamp(given, hn::Zero(kWords), last);
    const auto choice = hn::ShiftRight<kPrecision>(hn::Mul(action, reciprocal));
    const auto cell = hn::Sub(action, hn::Mul(choice, cells));
    hn::Store(hn::DemoteTo(kWordBytes, choice), kWordBytes, &moves.choice[first]);
    hn::Store(hn::DemoteTo(kWordBytes, cell), kWordBytes, &moves.cell[first]);
    in_range |= bits_of(kWords, hn::Eq(action, given), first);
  }
  moves.in_range = in_range;
}

Bits legal(const LaneRules& rules, const Plane* planes, const LaneMoves& moves) {
  Choices choices;
  find_choices(rules, planes, moves.in_range, choices.data());
  Bits found = 0;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    const Bytes playable =
        pick(choices.data(), rules.frame.slots * kSides, load(moves.choice, first), first);
    const Bytes empty =
        pick(planes + rules.layout.empty, rules.frame.cells(), load(moves.cell, first), first);
    found |= bits_of(kBytes, hn::Eq(hn::And(playable, empty), splat(1)), first);
  }
  return found;
}

Bits place(const LaneRules& rules, Plane* planes, const LaneMoves& moves, Bits chosen) {
  Bits full = 0;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    // 255 is no choice and no cell, so nothing happens in the other lanes.
    const Bytes idle = hn::VecFromMask(kBytes, flags_of(~chosen, first));
    const Stones stones =
        take_stones(rules, planes, hn::Or(load(moves.choice, first), idle), first);
    place_stones(rules, planes, stones, hn::Or(load(moves.cell, first), idle), first);
    const Bytes empty = sum_of(planes + rules.layout.empty, rules.frame.cells(), first);
    full |= bits_of(kBytes, hn::Eq(empty, splat(0)), first);
  }
  return full & chosen;
}

HWY_INLINE void exchange(Plane* left, Plane* right, int size, Bytes where, int first) {
  for (int i = 0; i < size; ++i) {
    const Bytes a = load(left[i], first);
    const Bytes b = load(right[i], first);
    const Bytes difference = hn::And(hn::Xor(a, b), where);
    store(hn::Xor(a, difference), left[i], first);
    store(hn::Xor(b, difference), right[i], first);
  }
}

void turn_view(const LaneRules& rules, Plane* planes, Bits chosen) {
  const ObservationLayout layout = rules.layout;
  const int slots = rules.frame.slots;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    const Bytes where = hn::VecFromMask(kBytes, flags_of(chosen, first));
    exchange(planes + layout.mine, planes + layout.theirs, rules.frame.cells(), where, first);
    exchange(planes + layout.my_arrows, planes + layout.their_arrows, slots * kSides, where, first);
    exchange(planes + layout.my_hand, planes + layout.their_hand, slots, where, first);
    Plane& seat = planes[layout.seat];
    store(hn::Xor(load(seat, first), hn::And(where, splat(1))), seat, first);
  }
}

void count_margins(const LaneRules& rules, const Plane* planes, std::int8_t* out) {
  const ObservationLayout layout = rules.layout;
  const int cells = rules.frame.cells();
  const int slots = rules.frame.slots;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    const Bytes on_board = hn::Sub(sum_of(planes + layout.mine, cells, first),
                                   sum_of(planes + layout.theirs, cells, first));
    const Flags hands_score = hn::Eq(load(planes[layout.hands_score], first), splat(1));
    const Bytes in_hand = hn::Sub(sum_of(planes + layout.my_hand, slots, first),
                                  sum_of(planes + layout.their_hand, slots, first));
    hn::Store(hn::Add(on_board, hn::IfThenElseZero(hands_score, in_hand)), kBytes,
              reinterpret_cast<std::uint8_t*>(out) + first);
  }
}

void write_observations(const LaneRules& rules, const Plane* planes, std::span<std::uint8_t> out) {
  write_transposed(planes, rules.layout.size, out);
}

void write_packed_observations(const LaneRules& rules, const Plane* planes,
                               std::span<std::uint8_t> out) {
  constexpr int kWidest = (kMaxCells * (kSides + 3) + 2 * kMaxHand * (kSides + 1) + 4) / 2;
  const int width = rules.layout.packed_size();
  std::array<Plane, kWidest> packed;
  for (int i = 0; i < width; ++i) {
    for (int first = 0; first < kLanes; first += kByteLanes) {
      const Bytes high = width + i < rules.layout.size ? load(planes[width + i], first) : splat(0);
      store(hn::Or(load(planes[i], first), hn::ShiftLeft<4>(high)), packed[i], first);
    }
  }
#if HWY_TARGET != HWY_SCALAR
  // A register is wider than such a row, so each row spills into the next before that is written.
  if (width < kByteLanes) {
    std::fill(packed.begin() + width, packed.begin() + kByteLanes, Plane{});
    std::array<std::uint8_t, std::size_t{kLanes + 1} * kByteLanes> rows;
    for (int row = 0; row < kLanes; row += kTile) {
      write_tile(packed.data(), row, rows.data() + std::ptrdiff_t{row} * width, width);
    }
    std::copy_n(rows.begin(), out.size(), out.begin());
    return;
  }
#endif
  write_transposed(packed.data(), width, out);
}

// Eight planes of 0 or 1 make one plane of bits.
HWY_INLINE void pack(const Plane* planes, int size, Plane* out) {
  for (int low = 0; low < size; low += 8, ++out) {
    for (int first = 0; first < kLanes; first += kByteLanes) {
      Bytes bits = splat(0);
      for (int i = std::min(size, low + 8) - 1; i >= low; --i) {
        bits = hn::Add(hn::Add(bits, bits), load(planes[i], first));
      }
      store(bits, *out, first);
    }
  }
}

// Transposing is the costly part, so only the mask's two factors go through it.
void write_masks(const LaneRules& rules, const Plane* planes, Bits running,
                 std::span<std::uint8_t> out) {
  constexpr int kWidth = std::max(kMaskRowBytes, kByteLanes);
  static_assert(kMaxCells + kMaxHand * kSides <= kWidth * 8);
  const Plane* const empty = planes + rules.layout.empty;
  const int cells = rules.frame.cells();
  const int choice_count = rules.frame.slots * kSides;
  std::array<Plane, kWidth> factors;
  if (rules.packs_mask_rows) {
    Choices choices;
    find_choices(rules, planes, running, choices.data());
    factors = {};
    pack(empty, cells, factors.data());
    pack(choices.data(), choice_count, &factors[kMaxCells / 8]);
  } else {
    std::copy_n(empty, cells, factors.begin());
    find_choices(rules, planes, running, &factors[cells]);
    std::fill(factors.begin() + cells + choice_count, factors.end(), Plane{});
  }
  // One row more, because the last row's choices are read 16 bytes at a time.
  HWY_ALIGN std::array<std::uint8_t, std::size_t{kLanes + 1} * kWidth> rows;
  const std::size_t games = out.size() / rules.frame.action_count();
  write_transposed(factors.data(), kWidth, std::span(rows).first(games * kWidth));
  if (rules.packs_mask_rows) {
    write_bit_pairs<kWidth, true>(rows.data(), rules.cell_bits, rules.choice_bits, out);
  } else {
    write_bit_pairs<kWidth, false>(rows.data(), rules.cell_bits, rules.choice_bits, out);
  }
}

// Replaces two counts in each lane with a random number below each. The generator is a Weyl
// sequence through MurmurHash3's finaliser; each product's top byte is a result.
void draw_ranks(PerLane<std::uint32_t>& counters, std::array<Plane, 2>& counts) {
  const hn::RebindToUnsigned<decltype(kWords)> tag;
  for (int first = 0; first < kLanes; first += kWordLanes) {
    auto x = hn::Add(hn::Load(tag, &counters[first]), hn::Set(tag, 0x9e3779b9U));
    hn::Store(x, tag, &counters[first]);
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(tag, 0x85ebca6bU));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(tag, 0xc2b2ae35U));
    x = hn::ShiftRight<8>(x);
    for (Plane& plane : counts) {
      x = hn::Mul(hn::And(x, hn::Set(tag, 0xffffffU)),
                  hn::PromoteTo(tag, hn::Load(kWordBytes, &plane[first])));
      hn::Store(hn::U8FromU32(hn::ShiftRight<24>(x)), kWordBytes, &plane[first]);
    }
  }
}

void sample(const LaneRules& rules, const Plane* planes, Bits running,
            PerLane<std::uint32_t>& counters, std::int32_t* actions) {
  Choices choices;
  find_choices(rules, planes, running, choices.data());
  const std::array<const Plane*, 2> sets = {choices.data(), planes + rules.layout.empty};
  const std::array<int, 2> sizes = {rules.frame.slots * kSides, rules.frame.cells()};
  std::array<Plane, 2> parts;
  for (int first = 0; first < kLanes; first += kByteLanes) {
    for (int i = 0; i < 2; ++i) store(sum_of(sets[i], sizes[i], first), parts[i], first);
  }
  draw_ranks(counters, parts);
  for (int first = 0; first < kLanes; first += kByteLanes) {
    for (int i = 0; i < 2; ++i) {
      const Bytes index = nth_one(sets[i], sizes[i], load(parts[i], first), first);
      store(hn::IfThenElseZero(flags_of(running, first), index), parts[i], first);
    }
  }
  const auto cells = hn::Set(kWords, rules.frame.cells());
  for (int first = 0; first < kLanes; first += kWordLanes) {
    const auto choice = hn::PromoteTo(kWords, hn::Load(kWordBytes, &parts[0][first]));
    const auto cell = hn::PromoteTo(kWords, hn::Load(kWordBytes, &parts[1][first]));
    hn::StoreU(hn::Add(hn::Mul(choice, cells), cell), kWords, actions + first);
  }
}

}  // namespace
}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(restart);
HWY_EXPORT(decode);
HWY_EXPORT(legal);
HWY_EXPORT(place);
HWY_EXPORT(turn_view);
HWY_EXPORT(count_margins);
HWY_EXPORT(write_observations);
HWY_EXPORT(write_packed_observations);
HWY_EXPORT(write_masks);
HWY_EXPORT(sample);

void LaneRules::restart(Lanes& lanes, Bits chosen) const {
  HWY_DYNAMIC_DISPATCH(restart)(*this, lanes.planes.data(), chosen);
}

LaneMoves LaneRules::decode(std::span<const std::int32_t> actions) const {
  PerLane<std::int32_t> padded;
  if (actions.size() < kLanes) {
    padded.fill(-1);
    std::ranges::copy(actions, padded.begin());
    actions = padded;
  }
  LaneMoves moves;
  HWY_DYNAMIC_DISPATCH(decode)(*this, actions.data(), moves);
  return moves;
}

Bits LaneRules::legal(const Lanes& lanes, const LaneMoves& moves) const {
  return HWY_DYNAMIC_DISPATCH(legal)(*this, lanes.planes.data(), moves);
}

Bits LaneRules::play(Lanes& lanes, const LaneMoves& moves, Bits chosen) const {
  const Bits full = HWY_DYNAMIC_DISPATCH(place)(*this, lanes.planes.data(), moves, chosen);
  turn_view(lanes, chosen);
  return full;
}

void LaneRules::turn_view(Lanes& lanes, Bits chosen) const {
  HWY_DYNAMIC_DISPATCH(turn_view)(*this, lanes.planes.data(), chosen);
}

PerLane<std::int8_t> LaneRules::margins(const Lanes& lanes) const {
  PerLane<std::int8_t> result;
  HWY_DYNAMIC_DISPATCH(count_margins)(*this, lanes.planes.data(), result.data());
  return result;
}

void LaneRules::write_observations(const Lanes& lanes, std::span<std::int8_t> out) const {
  const std::span bytes(reinterpret_cast<std::uint8_t*>(out.data()), out.size());
  HWY_DYNAMIC_DISPATCH(write_observations)(*this, lanes.planes.data(), bytes);
}

void LaneRules::write_packed_observations(const Lanes& lanes, std::span<std::int8_t> out) const {
  const std::span bytes(reinterpret_cast<std::uint8_t*>(out.data()), out.size());
  HWY_DYNAMIC_DISPATCH(write_packed_observations)(*this, lanes.planes.data(), bytes);
}

void LaneRules::write_masks(const Lanes& lanes, Bits running, std::span<std::uint8_t> out) const {
  HWY_DYNAMIC_DISPATCH(write_masks)(*this, lanes.planes.data(), running, out);
}

void LaneRules::sample(const Lanes& lanes, Bits running, PerLane<std::uint32_t>& counters,
                       std::span<std::int32_t> actions) const {
  PerLane<std::int32_t> all;
  HWY_DYNAMIC_DISPATCH(sample)(*this, lanes.planes.data(), running, counters, all.data());
  std::copy_n(all.begin(), actions.size(), actions.begin());
}

}  // namespace boxilies
#endif
