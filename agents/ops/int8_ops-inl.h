// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_INT8_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_INT8_OPS_INL
#undef BOXILIES_INT8_OPS_INL
#else
#define BOXILIES_INT8_OPS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cfloat>
#include <cstring>

#include "agents/ops/blocks-inl.h"
#include "agents/ops/int8_ops.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {

// Elsewhere Highway only imitates the instruction that multiplies pairs of bytes, and before
// release 1.2 it lacks some of these.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 && (HWY_MAJOR > 1 || HWY_MINOR >= 2)
constexpr hn::Repartition<std::int32_t, decltype(kFloats)> kWords;
constexpr hn::Repartition<std::int16_t, decltype(kFloats)> kShorts;
constexpr hn::Repartition<std::int8_t, decltype(kFloats)> kWeights;
constexpr hn::Repartition<std::uint8_t, decltype(kFloats)> kInputs;

// Sums of products of bytes, for a vector of columns.
#if HWY_TARGET <= HWY_AVX3_DL
using QuadSums = hn::Vec<decltype(kWords)>;
HWY_INLINE QuadSums add_quads(QuadSums sums, hn::Vec<decltype(kInputs)> inputs,
                              hn::Vec<decltype(kWeights)> weights) {
  return hn::SumOfMulQuadAccumulate(kWords, inputs, weights, sums);
}
HWY_INLINE auto as_words(QuadSums sums) { return sums; }
#else
using QuadSums = hn::Vec<decltype(kShorts)>;  // Two for each column, side by side.
HWY_INLINE QuadSums add_quads(QuadSums sums, hn::Vec<decltype(kInputs)> inputs,
                              hn::Vec<decltype(kWeights)> weights) {
  return hn::Add(sums, hn::SatWidenMulPairwiseAdd(kShorts, inputs, weights));
}
HWY_INLINE auto as_words(QuadSums sums) {
  return hn::WidenMulPairwiseAdd(kWords, sums, hn::Set(kShorts, 1));
}
#endif

struct ScaledRow {
  float scale;
  float* values;

  template <typename Tag>
  HWY_INLINE void store(Tag /*shorts*/, hn::Vec<Tag> sum, std::ptrdiff_t column) const {
    const hn::Repartition<std::int32_t, Tag> words;
    const hn::Repartition<float, Tag> floats;
    const auto lower = hn::ConvertTo(floats, hn::PromoteLowerTo(words, sum));
    const auto upper = hn::ConvertTo(floats, hn::PromoteUpperTo(words, sum));
    hn::StoreU(hn::Mul(lower, hn::Set(floats, scale)), floats, values + column);
    hn::StoreU(hn::Mul(upper, hn::Set(floats, scale)), floats, values + column + hn::Lanes(floats));
  }
};

inline void sum_short_rows(const std::int16_t* matrix, int width, const std::int32_t* rows,
                           int size, float scale, float* out) {
  run_in_blocks<std::int16_t>(
      RowSum<std::int16_t, ScaledRow>{matrix, width, rows, size, {scale, out}}, width);
}

// A tile's rows. The last one stands in for any that are missing.
HWY_INLINE std::array<const float*, kRowsInTile> tile_of(const float* in, std::ptrdiff_t width,
                                                         int first, int rows) {
  const auto row = [&](int index) { return in + HWY_MIN(first + index, rows - 1) * width; };
  return {row(0), row(1), row(2), row(3)};
}

constexpr hn::FixedTag<float, kRowsInTile> kOfTile;

template <typename Tag>
HWY_INLINE hn::Vec<decltype(kOfTile)> sum_of_blocks(Tag /*tag*/, hn::Vec<Tag> blocks) {
  if constexpr (hn::MaxLanes(Tag()) == kRowsInTile) {
    return blocks;
  } else {
    constexpr hn::Half<Tag> kHalf;
    return sum_of_blocks(kHalf,
                         hn::Add(hn::LowerHalf(kHalf, blocks), hn::UpperHalf(kHalf, blocks)));
  }
}

// The sum of the lanes of each of four vectors, in a third of the steps that four sums take.
HWY_INLINE auto sums_of_lanes(const hn::Vec<decltype(kFloats)> (&vectors)[kRowsInTile]) {
  const auto fold = [](auto tag, auto one, auto other) HWY_ATTR {
    const auto left = hn::BitCast(tag, one);
    const auto right = hn::BitCast(tag, other);
    return hn::Add(hn::BitCast(kFloats, hn::InterleaveLower(tag, left, right)),
                   hn::BitCast(kFloats, hn::InterleaveUpper(tag, left, right)));
  };
  return sum_of_blocks(
      kFloats, fold(hn::Repartition<double, decltype(kFloats)>(),
                    fold(kFloats, vectors[0], vectors[1]), fold(kFloats, vectors[2], vectors[3])));
}

HWY_INLINE auto scales_of_tile(const std::array<const float*, kRowsInTile>& tile, int width) {
  auto squared_norms = hn::Set(kOfTile, FLT_MIN);
  for (int first = 0; first < width; first += kChunk) {
    hn::Vec<decltype(kFloats)> squares[kRowsInTile];
#pragma GCC unroll 4
    for (auto& sum : squares) sum = hn::Zero(kFloats);
    for (std::ptrdiff_t i = first; i < HWY_MIN(width, first + kChunk); i += kFloatLanes) {
#pragma GCC unroll 4
      for (int r = 0; r < kRowsInTile; ++r) {
        const auto input = hn::Max(hn::Zero(kFloats), hn::LoadU(kFloats, tile[r] + i));
        squares[r] = hn::MulAdd(input, input, squares[r]);
      }
    }
    squared_norms = hn::Max(squared_norms, sums_of_lanes(squares));
  }
  return hn::Mul(hn::Sqrt(squared_norms), hn::Set(kOfTile, 1 / kMaxInputNorm));
}

// Packing four vectors interleaves their quads, which is the order of input_index().
HWY_INLINE void round_tile(const std::array<const float*, kRowsInTile>& tile, int width,
                           const float* factors, std::uint8_t* __restrict out) {
  for (std::ptrdiff_t i = 0; i < width; i += kFloatLanes) {
    hn::Vec<decltype(kWords)> rounded[kRowsInTile];
#pragma GCC unroll 4
    for (int r = 0; r < kRowsInTile; ++r) {
      // What is too far below 0 becomes the lowest number, and packing makes all of those 0.
      rounded[r] = hn::ConvertInRangeTo(
          kWords, hn::MulAdd(hn::LoadU(kFloats, tile[r] + i), hn::Set(kFloats, factors[r]),
                             hn::Set(kFloats, 0.5F)));
    }
    hn::StoreU(hn::ReorderDemote2To(kInputs, hn::ReorderDemote2To(kShorts, rounded[0], rounded[1]),
                                    hn::ReorderDemote2To(kShorts, rounded[2], rounded[3])),
               kInputs, out + i * kRowsInTile);
  }
}

// In two passes, so that no tile waits for its own square roots.
inline void quantise(const float* in, int width, const Int8Rows& rows) {
  constexpr int kRowsAtOnce = 32;
  const auto [inputs, scales, size] = rows;
  float factors[kRowsAtOnce];
  for (int first = 0; first < size; first += kRowsAtOnce) {
    const int end = HWY_MIN(size, first + kRowsAtOnce);
    for (int row = first; row < end; row += kRowsInTile) {
      const auto of_tile = scales_of_tile(tile_of(in, width, row, size), width);
      hn::StoreU(of_tile, kOfTile, scales + row);
      hn::StoreU(hn::Div(hn::Set(kOfTile, 1), of_tile), kOfTile, factors + (row - first));
    }
    for (int row = first; row < end; row += kRowsInTile) {
      round_tile(tile_of(in, width, row, size), width, factors + (row - first),
                 inputs + std::ptrdiff_t{row} * width);
    }
  }
}

// For the chunk of inputs from `first` on.
template <bool kOverwrites>
struct Int8Products {
  Int8Linear linear;
  Int8Rows rows;
  float* out;
  std::ptrdiff_t first;

  // A tile's rows share each load of weights.
  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    int row = 0;
    for (; row + kRowsInTile <= rows.size; row += kRowsInTile)
      add<kRowsInTile, kVectors>(row, column);
    if (rows.size - row == 3) add<3, kVectors>(row, column);
    if (rows.size - row == 2) add<2, kVectors>(row, column);
    if (rows.size - row == 1) add<1, kVectors>(row, column);
  }

  template <int kRows, int kVectors>
  HWY_INLINE void add(std::ptrdiff_t row, std::ptrdiff_t column) const {
    QuadSums sums[kRows][kVectors];
#pragma GCC unroll 24
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = hn::Zero(hn::DFromV<QuadSums>());
    }
    const std::ptrdiff_t width = linear.width;
    const std::uint8_t* bytes = rows.inputs + row * linear.inputs + first * kRowsInTile;
    const std::uint8_t* const end = bytes + HWY_MIN(linear.inputs - first, kChunk) * kRowsInTile;
    const std::int8_t* quads = linear.quads + first * width + column * kQuad;
#pragma GCC unroll 2
    for (; bytes != end; bytes += std::ptrdiff_t{kRowsInTile} * kQuad, quads += width * kQuad) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        std::int32_t quad = 0;
        std::memcpy(&quad, bytes + std::ptrdiff_t{r} * kQuad, kQuad);
        const auto inputs = hn::BitCast(kInputs, hn::Set(kWords, quad));
#pragma GCC unroll 6
        for (int v = 0; v < kVectors; ++v) {
          const auto weights = hn::LoadU(kWeights, quads + v * hn::Lanes(kWeights));
          sums[r][v] = add_quads(sums[r][v], inputs, weights);
        }
      }
    }

    float* const place = out + row * width + column;
#pragma GCC unroll 6
    for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
      const auto scales = hn::LoadU(kFloats, linear.scales + column + v * kFloatLanes);
      const auto bias = first == 0 ? hn::LoadU(kFloats, linear.bias + column + v * kFloatLanes)
                                   : hn::Zero(kFloats);
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        const auto sum = hn::ConvertTo(kFloats, as_words(sums[r][v]));
        const auto factor = hn::Mul(scales, hn::Set(kFloats, rows.scales[row + r]));
        float* const to = place + r * width + v * kFloatLanes;
        const auto before = kOverwrites ? bias : hn::Add(hn::LoadU(kFloats, to), bias);
        hn::StoreU(hn::MulAdd(sum, factor, before), kFloats, to);
      }
    }
  }
};

inline void add_int8_products(const Int8Linear& linear, const Int8Rows& rows, float* out,
                              bool overwrites) {
  // As many sums as leave registers for the rest.
  constexpr int kVectors = HWY_TARGET <= HWY_AVX3 ? 6 : 2;
  if (overwrites)
    run_in_blocks<float, kVectors>(Int8Products<true>{linear, rows, out, 0}, linear.width);
  for (int first = overwrites ? kChunk : 0; first < linear.inputs; first += kChunk) {
    run_in_blocks<float, kVectors>(Int8Products<false>{linear, rows, out, first}, linear.width);
  }
}

inline std::optional<Int8Ops> int8_ops() {
  return Int8Ops{sum_short_rows, quantise, add_int8_products};
}
#else
inline std::optional<Int8Ops> int8_ops() { return std::nullopt; }
#endif

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
