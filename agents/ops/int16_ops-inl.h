// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_INT16_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_INT16_OPS_INL
#undef BOXILIES_INT16_OPS_INL
#else
#define BOXILIES_INT16_OPS_INL
#endif

#include <hwy/highway.h>

#include <cfloat>
#include <cmath>

#include "agents/ops/blocks-inl.h"
#include "agents/ops/int16_ops.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {

#if HWY_TARGET == HWY_WASM
constexpr hn::Repartition<std::int32_t, decltype(kFloats)> kWords;
constexpr hn::Repartition<std::int16_t, decltype(kFloats)> kShorts;

struct Int16Row {
  float scale;                        // What an input of 1 stands for.
  std::int32_t pairs[kMaxWidth / 2];  // Of inputs.
};

HWY_INLINE void quantise_row(const float* in, int inputs, Int16Row& row) {
  const auto rectified = [&](int i) HWY_ATTR {
    return hn::Max(hn::Zero(kFloats), hn::LoadU(kFloats, in + i));
  };
  auto squares = hn::Set(kFloats, FLT_MIN);
  for (int i = 0; i < inputs; i += 2 * kFloatLanes) {
    const auto first = rectified(i);
    const auto second = rectified(i + kFloatLanes);
    squares = hn::Add(squares, hn::MulAdd(first, first, hn::Mul(second, second)));
  }
  row.scale = std::sqrt(hn::ReduceSum(kFloats, squares)) * (1 / kMaxInt16Norm);

  // Adding 2^23 leaves the nearest whole number in a float's lowest bits.
  const auto offset = hn::Set(kFloats, 0x1p23F);
  const auto factor = hn::Set(kFloats, 1 / row.scale);
  const auto rounded = [&](int i) HWY_ATTR {
    return hn::Sub(hn::BitCast(kWords, hn::MulAdd(rectified(i), factor, offset)),
                   hn::BitCast(kWords, offset));
  };
  for (int i = 0; i < inputs; i += 2 * kFloatLanes) {
    const auto shorts = hn::OrderedDemote2To(kShorts, rounded(i), rounded(i + kFloatLanes));
    hn::StoreU(hn::BitCast(kWords, shorts), kWords, row.pairs + i / 2);
  }
}

// Older engines load all of a step's operands first, so those and the sums must fit 15 registers.
template <int kRows, bool kOverwrites>
HWY_INLINE void add_int16_tile(const Int16Linear linear, const float* in, float* out) {
  constexpr int kVectors = kRowAlignment / kFloatLanes;
  Int16Row rows[kRows];
  for (int r = 0; r < kRows; ++r) quantise_row(in + r * linear.inputs, linear.inputs, rows[r]);
  for (int column = 0; column < linear.width; column += kVectors * kFloatLanes) {
    hn::Vec<decltype(kWords)> sums[kRows * kVectors];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(kWords);
    const std::int16_t* weights = linear.pairs + 2 * column;
    for (int pair = 0; pair < linear.inputs / 2; ++pair, weights += 2 * linear.width) {
#pragma GCC unroll 8
      for (int i = 0; i < kRows * kVectors; ++i) {
        const auto inputs = hn::BitCast(kShorts, hn::Set(kWords, rows[i / kVectors].pairs[pair]));
        const auto columns = hn::LoadU(kShorts, weights + i % kVectors * 2 * kFloatLanes);
        sums[i] = hn::Add(sums[i], hn::WidenMulPairwiseAdd(kWords, inputs, columns));
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kRows * kVectors; ++i) {
      const int first = column + i % kVectors * kFloatLanes;
      float* const place = out + i / kVectors * linear.width + first;
      const auto factor = hn::Mul(hn::LoadU(kFloats, linear.scales + first),
                                  hn::Set(kFloats, rows[i / kVectors].scale));
      const auto product = hn::MulAdd(hn::ConvertTo(kFloats, sums[i]), factor,
                                      hn::LoadU(kFloats, linear.bias + first));
      hn::StoreU(kOverwrites ? product : hn::Add(product, hn::LoadU(kFloats, place)), kFloats,
                 place);
    }
  }
}

template <bool kOverwrites>
HWY_INLINE void add_int16_rows(const Int16Linear& linear, const float* in, float* out, int rows) {
  for (; rows >= 2; rows -= 2, in += 2 * linear.inputs, out += 2 * linear.width) {
    add_int16_tile<2, kOverwrites>(linear, in, out);
  }
  if (rows > 0) add_int16_tile<1, kOverwrites>(linear, in, out);
}

inline void add_int16_products(const Int16Linear& linear, const float* in, float* out, int rows,
                               bool overwrites) {
  (overwrites ? add_int16_rows<true> : add_int16_rows<false>)(linear, in, out, rows);
}

inline std::optional<Int16Ops> int16_ops() { return Int16Ops{add_int16_products}; }
#else
inline std::optional<Int16Ops> int16_ops() { return std::nullopt; }
#endif

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
