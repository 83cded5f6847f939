// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_LANE_OUTPUT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_LANE_OUTPUT_INL
#undef BOXILIES_LANE_OUTPUT_INL
#else
#define BOXILIES_LANE_OUTPUT_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "env/vector/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::uint8_t, 64>;
using Bytes = hn::Vec<ByteTag>;
constexpr ByteTag kBytes;
constexpr int kByteLanes = hn::MaxLanes(kBytes);

#if HWY_TARGET != HWY_SCALAR
// Shuffles are cheap only within 16 bytes, so a register is that many rows of several tiles.
constexpr int kTile = 16;

// Rows are written a tile at a time, which the processor's own prefetching can't follow.
HWY_INLINE void prefetch_next_rows(const std::uint8_t* rows, int width, int column) {
  HWY_UNROLL(16)
  for (int line = 0; line < kByteLanes * kTile; line += 64) {
    hwy::Prefetch(rows + (width + column) * kTile + line);
  }
}

// Interleaves neighbouring pairs of registers in units of T: low halves first, then high halves.
template <typename T, std::size_t Size>
HWY_INLINE std::array<Bytes, Size> interleave(const std::array<Bytes, Size>& in,
                                              std::size_t group) {
  const hn::Repartition<T, ByteTag> units;
  std::array<Bytes, Size> out;
  HWY_UNROLL(8)
  for (std::size_t pair = 0; pair < Size / 2; ++pair) {
    const auto a = hn::BitCast(units, in[2 * pair]);
    const auto b = hn::BitCast(units, in[2 * pair + 1]);
    const std::size_t low = pair / (group / 2) * group + pair % (group / 2);
    out[low] = hn::BitCast(kBytes, hn::InterleaveLower(units, a, b));
    out[low + group / 2] = hn::BitCast(kBytes, hn::InterleaveUpper(units, a, b));
  }
  return out;
}

// 16 rows of a plane, followed by the same rows of the plane 16 further on, and so on.
template <class Tag>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const std::uint8_t* rows) {
  if constexpr (hn::MaxLanes(Tag()) == kTile) {
    return hn::Load(tag, rows);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, gather(half, rows + hn::MaxLanes(half) * sizeof(Plane)),
                       gather(half, rows));
  }
}

// Writes a register's worth of columns to 16 rows.
HWY_INLINE void write_tile(const Plane* columns, int first, std::uint8_t* out, std::size_t width) {
  std::array<Bytes, kTile> tile;
  const std::uint8_t* const rows = reinterpret_cast<const std::uint8_t*>(columns) + first;
  HWY_UNROLL(16)
  for (int i = 0; i < kTile; ++i) tile[i] = gather(kBytes, rows + i * sizeof(Plane));
  tile = interleave<std::uint16_t>(interleave<std::uint8_t>(tile, 16), 8);
  tile = interleave<std::uint64_t>(interleave<std::uint32_t>(tile, 4), 2);
  HWY_UNROLL(16)
  for (int row = 0; row < kTile; ++row) hn::StoreU(tile[row], kBytes, out + row * width);
}
#endif

// Fills `out`, which is whole rows of `width` bytes, from as many planes: lane i becomes row i.
HWY_NOINLINE inline void write_transposed(const Plane* columns, int width,
                                          std::span<std::uint8_t> out) {
  const int rows = static_cast<int>(out.size()) / width;
  int row = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; width >= kByteLanes && row + kTile <= rows; row += kTile) {
    std::uint8_t* const start = &out[row * width];
    for (int next = 0; next < width; next += kByteLanes) {
      prefetch_next_rows(start, width, next);
      const int column = std::min(next, width - kByteLanes);
      write_tile(columns + column, row, start + column, width);
    }
  }
#endif
  for (; row < rows; ++row) {
    std::uint8_t* const start = &out[row * width];
    for (int column = 0; column < width; ++column) start[column] = columns[column][row];
  }
}

// Fills `out`, which is whole rows: an entry is 1 where both of its bits are set in the lane's row
// of `bits`. The cell's bit is in the first 16 bytes. Unless `kPacked`, each bit has its own byte.
template <int kStride, bool kPacked>
HWY_INLINE void write_bit_pairs(const std::uint8_t* bits, const BitPlaces& cell,
                                const BitPlaces& choice, std::span<std::uint8_t> out) {
  const int width = static_cast<int>(cell.byte.size());
  const int rows = static_cast<int>(out.size()) / width;
  int row = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; width >= kByteLanes && row + kTile <= rows; row += kTile) {
    std::uint8_t* const start = &out[row * width];
    for (int next = 0; next < width; next += kByteLanes) {
      prefetch_next_rows(start, width, next);
      const int column = std::min(next, width - kByteLanes);
      const std::uint8_t window = choice.byte[column];
      const Bytes cell_byte = hn::LoadU(kBytes, &cell.byte[column]);
      const Bytes cell_bit = hn::LoadU(kBytes, &cell.bit[column]);
      const Bytes choice_byte =
          hn::Sub(hn::LoadU(kBytes, &choice.byte[column]), hn::Set(kBytes, window));
      const Bytes choice_bit = hn::LoadU(kBytes, &choice.bit[column]);
      const std::uint8_t* source = bits + row * kStride;
      std::uint8_t* target = start + column;
      HWY_UNROLL(16)
      for (int i = 0; i < kTile; ++i, source += kStride, target += width) {
        const Bytes cells = hn::TableLookupBytes(hn::LoadDup128(kBytes, source), cell_byte);
        const Bytes choices =
            hn::TableLookupBytes(hn::LoadDup128(kBytes, source + window), choice_byte);
        const Bytes both = hn::Min(hn::And(cells, cell_bit), hn::And(choices, choice_bit));
        hn::StoreU(kPacked ? hn::Min(both, hn::Set(kBytes, 1)) : hn::And(cells, choices), kBytes,
                   target);
      }
    }
  }
#endif
  for (; row < rows; ++row) {
    const std::uint8_t* const source = bits + row * kStride;
    for (int i = 0; i < width; ++i) {
      const int both =
          std::min(source[cell.byte[i]] & cell.bit[i], source[choice.byte[i]] & choice.bit[i]);
      out[row * width + i] = std::min(both, 1);
    }
  }
}

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
