// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_INT8_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_INT8_OPS_INL
#undef BOXILIES_INT8_OPS_INL
#else
#define BOXILIES_INT8_OPS_INL
#endif

#include <hwy/highway.h>

#include <cfloat>
#include <cstring>

#include "agents/ops/blocks-inl.h"
#include "agents/ops/int8_ops.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {

// Elsewhere Highway only imitates the instruction that multiplies pairs of bytes, and before
// release 1.1 it lacks it.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 && (HWY_MAJOR > 1 || HWY_MINOR >= 1)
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

// Rounds kRowAlignment inputs, times `factor`, to bytes. Negative ones become 0.
HWY_INLINE void store_bytes(const float* inputs, hn::Vec<decltype(kFloats)> factor,
                            std::uint8_t* out) {
  // Adding 2^23 leaves the nearest whole number in a float's lowest bits.
  const auto offset = hn::Set(kFloats, 0x1p23F);
  const auto rounded = [&](int i) HWY_ATTR {
    const auto sum = hn::MulAdd(hn::LoadU(kFloats, inputs + i), factor, offset);
    return hn::Sub(hn::BitCast(kWords, hn::Max(sum, offset)), hn::BitCast(kWords, offset));
  };
  if constexpr (kFloatLanes == kRowAlignment) {
    constexpr hn::Rebind<std::uint8_t, decltype(kFloats)> kBytes;
    hn::StoreU(hn::DemoteTo(kBytes, rounded(0)), kBytes, out);
  } else {
    constexpr hn::Rebind<std::uint8_t, decltype(kShorts)> kBytes;
    for (int i = 0; i < kRowAlignment; i += 2 * kFloatLanes) {
      const auto shorts = hn::OrderedDemote2To(kShorts, rounded(i), rounded(i + kFloatLanes));
      hn::StoreU(hn::DemoteTo(kBytes, shorts), kBytes, out + i);
    }
  }
}

// A row's steps wait for one another, so several rows go side by side.
template <int kRows>
HWY_INLINE void measure_rows(int width, Int8Row* rows) {
  constexpr hn::CappedTag<float, kRows> kNorms;
  auto squared_norms = hn::Set(kNorms, FLT_MIN);
  for (int first = 0; first < width; first += kChunk) {
    hn::Vec<decltype(kFloats)> squares[kRows];
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r) squares[r] = hn::Zero(kFloats);
    for (int i = first; i < HWY_MIN(width, first + kChunk); i += kFloatLanes) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        const auto input = hn::Max(hn::Zero(kFloats), hn::LoadU(kFloats, rows[r].hidden + i));
        squares[r] = hn::MulAdd(input, input, squares[r]);
      }
    }
    auto sums = hn::Zero(kNorms);
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r)
      sums = hn::InsertLane(sums, r, hn::ReduceSum(kFloats, squares[r]));
    squared_norms = hn::Max(squared_norms, sums);
  }
  const auto scales = hn::Mul(hn::Sqrt(squared_norms), hn::Set(kNorms, 1 / kMaxInputNorm));
#pragma GCC unroll 4
  for (int r = 0; r < kRows; ++r) rows[r].scale = hn::ExtractLane(scales, r);
}

template <int kRows>
HWY_INLINE void round_rows(int width, const Int8Row* rows) {
  Int8Row tile[kRows];
  hn::Vec<decltype(kFloats)> factors[kRows];
#pragma GCC unroll 4
  for (int r = 0; r < kRows; ++r) {
    tile[r] = rows[r];
    factors[r] = hn::Set(kFloats, 1 / tile[r].scale);
  }
  for (int i = 0; i < width; i += kRowAlignment) {
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r) store_bytes(tile[r].hidden + i, factors[r], tile[r].inputs + i);
  }
}

// In two passes, so that no row waits for its own square root.
inline void quantise(int width, std::span<Int8Row> rows) {
  const std::size_t tiled = rows.size() / 4 * 4;
  for (std::size_t row = 0; row < tiled; row += 4) measure_rows<4>(width, &rows[row]);
  for (Int8Row& row : rows.subspan(tiled)) measure_rows<1>(width, &row);
  for (std::size_t row = 0; row < tiled; row += 4) round_rows<4>(width, &rows[row]);
  for (const Int8Row& row : rows.subspan(tiled)) round_rows<1>(width, &row);
}

struct Int8Products {
  const Int8Linear& linear;
  std::span<const Int8Row> rows;

  // Several rows share each load of weights.
  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    constexpr int kRows = 4;
    for (int first = 0; first < linear.inputs; first += kChunk) {
      std::size_t row = 0;
      for (; row + kRows <= rows.size(); row += kRows) {
        add<kRows, kVectors>(&rows[row], first, column);
      }
      if (rows.size() - row == 3) add<3, kVectors>(&rows[row], first, column);
      if (rows.size() - row == 2) add<2, kVectors>(&rows[row], first, column);
      if (rows.size() - row == 1) add<1, kVectors>(&rows[row], first, column);
    }
  }

  // For the chunk of inputs from `first` on.
  template <int kRows, int kVectors>
  HWY_INLINE void add(const Int8Row* tile, int first, int column) const {
    QuadSums sums[kRows][kVectors];
#pragma GCC unroll 24
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = hn::Zero(hn::DFromV<QuadSums>());
    }
    const std::ptrdiff_t end = HWY_MIN(linear.inputs, first + kChunk);
    const std::int8_t* quads = linear.quads + quad_index(linear.width, first, column);
#pragma GCC unroll 2
    for (std::ptrdiff_t input = first; input < end; input += kQuad, quads += linear.width * kQuad) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        std::int32_t quad = 0;
        std::memcpy(&quad, tile[r].inputs + input, kQuad);
        const auto inputs = hn::BitCast(kInputs, hn::Set(kWords, quad));
#pragma GCC unroll 6
        for (int v = 0; v < kVectors; ++v) {
          const auto weights = hn::LoadU(kWeights, quads + v * hn::Lanes(kWeights));
          sums[r][v] = add_quads(sums[r][v], inputs, weights);
        }
      }
    }
    const bool is_fresh = linear.overwrites && first == 0;
#pragma GCC unroll 6
    for (int v = 0; v < kVectors; ++v, column += kFloatLanes) {
      const auto scales = hn::LoadU(kFloats, linear.scales + column);
      const auto bias = first == 0 ? hn::LoadU(kFloats, linear.bias + column) : hn::Zero(kFloats);
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        const auto sum = hn::ConvertTo(kFloats, as_words(sums[r][v]));
        const auto factor = hn::Mul(scales, hn::Set(kFloats, tile[r].scale));
        float* const out = tile[r].out + column;
        const auto before = is_fresh ? bias : hn::Add(hn::LoadU(kFloats, out), bias);
        hn::StoreU(hn::MulAdd(sum, factor, before), kFloats, out);
      }
    }
  }
};

inline void add_int8_products(const Int8Linear& linear, int columns,
                              std::span<const Int8Row> rows) {
  // As many sums as leave registers for the rest.
  constexpr int kVectors = HWY_TARGET <= HWY_AVX3 ? 6 : 2;
  run_in_blocks<float, kVectors>(Int8Products{linear, rows}, columns);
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
