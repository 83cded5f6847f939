// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_INT8_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_INT8_OPS_INL
#undef BOXILIES_INT8_OPS_INL
#else
#define BOXILIES_INT8_OPS_INL
#endif

#include <hwy/highway.h>

#include <cfloat>
#include <cmath>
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

HWY_INLINE auto relu_at(const float* input) {
  return hn::ZeroIfNegative(hn::LoadU(kFloats, input));
}

// In two passes, so that no row waits for its own square root.
inline void quantise(int width, std::span<Int8Row> rows) {
  for (Int8Row& row : rows) {
    float squared_norm = FLT_MIN;
    for (int first = 0; first < width; first += kChunk) {
      auto squares = hn::Zero(kFloats);
      for (int i = first; i < HWY_MIN(width, first + kChunk); i += kFloatLanes) {
        const auto input = relu_at(row.hidden + i);
        squares = hn::MulAdd(input, input, squares);
      }
      squared_norm = HWY_MAX(squared_norm, hn::ReduceSum(kFloats, squares));
    }
    row.scale = std::sqrt(squared_norm) * (1 / kMaxInputNorm);
  }
  constexpr hn::RebindToUnsigned<decltype(kFloats)> kBits;
  constexpr hn::Rebind<std::uint8_t, decltype(kFloats)> kBytes;
  for (const Int8Row row : rows) {
    const auto factor = hn::Set(kFloats, 1 / row.scale);
    for (int i = 0; i < width; i += kFloatLanes) {
      // Adding 2^23 leaves the nearest whole number in a float's lowest bits.
      const auto sum = hn::MulAdd(relu_at(row.hidden + i), factor, hn::Set(kFloats, 0x1p23F));
      hn::StoreU(hn::TruncateTo(kBytes, hn::BitCast(kBits, sum)), kBytes, row.inputs + i);
    }
  }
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
      for (; row < rows.size(); ++row) add<1, kVectors>(&rows[row], first, column);
    }
  }

  // For the chunk of inputs from `first` on.
  template <int kRows, int kVectors>
  HWY_INLINE void add(const Int8Row* tile, int first, int column) const {
    QuadSums sums[kRows][kVectors];
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = hn::Zero(hn::DFromV<QuadSums>());
    }
    const std::ptrdiff_t end = HWY_MIN(linear.inputs, first + kChunk);
    const std::int8_t* quads = linear.quads + quad_index(linear.width, first, column);
    for (std::ptrdiff_t input = first; input < end; input += kQuad, quads += linear.width * kQuad) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        std::int32_t quad = 0;
        std::memcpy(&quad, tile[r].inputs + input, kQuad);
        const auto inputs = hn::BitCast(kInputs, hn::Set(kWords, quad));
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          const auto weights = hn::LoadU(kWeights, quads + v * hn::Lanes(kWeights));
          sums[r][v] = add_quads(sums[r][v], inputs, weights);
        }
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v, column += kFloatLanes) {
      const auto scales = hn::LoadU(kFloats, linear.scales + column);
      const auto bias = first == 0 ? hn::LoadU(kFloats, linear.bias + column) : hn::Zero(kFloats);
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        const auto sum = hn::ConvertTo(kFloats, as_words(sums[r][v]));
        const auto factor = hn::Mul(scales, hn::Set(kFloats, tile[r].scale));
        float* const out = tile[r].out + column;
        const auto before = hn::Add(hn::LoadU(kFloats, out), bias);
        hn::StoreU(hn::MulAdd(sum, factor, before), kFloats, out);
      }
    }
  }
};

inline void add_int8_products(const Int8Linear& linear, int columns,
                              std::span<const Int8Row> rows) {
  // As many sums as leave registers for the rest.
  constexpr int kVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;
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
