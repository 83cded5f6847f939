#include <cmath>

#include "agents/ops/logit_ops.h"
#include "env/base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/ops/logit_ops_simd.cc"
#include <hwy/foreach_target.h>
// After the above, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kRowAlignment> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE float sum_of(Floats lanes) { return hn::GetLane(hn::SumOfLanes(kFloats, lanes)); }

// exp(x) = 2^n * exp(rest) for the nearest n, and the rest is small enough for Taylor's series.
// Unlike Highway's Exp(), it needn't mind the ends of a float's range.
HWY_INLINE Floats exponential(Floats x) {
  constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
  constexpr float kLogOfTwo = 0.693147181F;
  const auto n = hn::NearestInt(hn::Mul(x, splat(1 / kLogOfTwo)));
  const Floats rest = hn::NegMulAdd(hn::ConvertTo(kFloats, n), splat(kLogOfTwo), x);
  Floats series = splat(1.0F / 720);
#pragma GCC unroll 6
  for (const float factorial : {120.0F, 24.0F, 6.0F, 2.0F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, rest, splat(1 / factorial));
  }
  const auto power = hn::ShiftLeft<23>(hn::Add(n, hn::Set(kIntegers, 127)));
  return hn::Mul(series, hn::BitCast(kFloats, power));
}

HWY_INLINE Floats largest_of(const float* logits, int size) {
  Floats largest = splat(logits[0]);
  for (int i = 0; i < size; i += kLanes) {
    const auto used = hn::FirstN(kFloats, size - i);
    largest = hn::Max(largest, hn::IfThenElse(used, hn::LoadU(kFloats, logits + i), largest));
  }
  return hn::MaxOfLanes(kFloats, largest);
}

int index_of_largest(const float* logits, int size) {
  const Floats largest = largest_of(logits, size);
  // Backwards and to the end, which spares a branch that can't be foreseen.
  int found = 0;
  for (int i = (size - 1) / kLanes * kLanes; i >= 0; i -= kLanes) {
    const auto lane = hn::FindFirstTrue(kFloats, hn::Eq(hn::LoadU(kFloats, logits + i), largest));
    found = lane >= 0 ? i + static_cast<int>(lane) : found;
  }
  return found;
}

void softmax(float* logits, int size, float scale, float* probabilities) {
  const Floats largest = largest_of(logits, size);
  Floats total = splat(0);
  for (int i = 0; i < size; i += kLanes) {
    const auto used = hn::FirstN(kFloats, size - i);
    const Floats below = hn::Mul(splat(scale), hn::Sub(hn::LoadU(kFloats, logits + i), largest));
    const Floats logit =
        hn::IfThenElse(hn::And(used, hn::Gt(below, splat(kLeastLogit))), below, splat(kLeastLogit));
    const Floats weight = hn::IfThenElseZero(used, exponential(logit));
    hn::StoreU(logit, kFloats, logits + i);
    hn::StoreU(weight, kFloats, probabilities + i);
    total = hn::Add(total, weight);
  }
  total = hn::SumOfLanes(kFloats, total);
  const Floats log_total = hn::Log(kFloats, total);
  const Floats share = splat(1 / hn::GetLane(total));
  for (int i = 0; i < size; i += kLanes) {
    hn::StoreU(hn::Sub(hn::LoadU(kFloats, logits + i), log_total), kFloats, logits + i);
    hn::StoreU(hn::Mul(hn::LoadU(kFloats, probabilities + i), share), kFloats, probabilities + i);
  }
}

void add_gumbel_noise(float* logits, int size, std::uint32_t seed) {
  constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
  constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
  for (int i = 0; i < size; i += kLanes) {
    auto bits =
        hn::Add(hn::Mul(hn::Iota(kWords, i), hn::Set(kWords, 0x9e3779b9U)), hn::Set(kWords, seed));
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(kWords, 0x85ebca6bU));
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<13>(bits)), hn::Set(kWords, 0xc2b2ae35U));
    const Floats whole = hn::ConvertTo(kFloats, hn::BitCast(kIntegers, hn::ShiftRight<9>(bits)));
    const Floats uniform = hn::Mul(hn::Add(whole, splat(0.5F)), splat(0x1p-23F));
    const Floats noise = hn::Log(kFloats, hn::Neg(hn::Log(kFloats, uniform)));
    hn::StoreU(hn::Sub(hn::LoadU(kFloats, logits + i), noise), kFloats, logits + i);
  }
}

Value expected_value(const float* logits, int size, int lowest_margin) {
  const Floats largest = largest_of(logits, size);
  Floats total = splat(0);
  Floats outcome = splat(0);
  Floats margin = splat(0);
  for (int i = 0; i < size; i += kLanes) {
    const Floats below = hn::Sub(hn::LoadU(kFloats, logits + i), largest);
    // What is not a number stays so, for the search to notice.
    const Floats logit =
        hn::IfThenElse(hn::Lt(below, splat(kLeastLogit)), splat(kLeastLogit), below);
    const Floats weight = hn::IfThenElseZero(hn::FirstN(kFloats, size - i), exponential(logit));
    const Floats margins =
        hn::MulAdd(hn::Iota(kFloats, i), splat(2), splat(static_cast<float>(lowest_margin)));
    total = hn::Add(total, weight);
    outcome = hn::MulAdd(weight, hn::Clamp(margins, splat(-1), splat(1)), outcome);
    margin = hn::MulAdd(weight, margins, margin);
  }
  const float share = 1 / sum_of(total);
  return {share * sum_of(outcome), share * sum_of(margin)};
}

}  // namespace

LogitOps logit_ops() { return {softmax, index_of_largest, add_gumbel_noise, expected_value}; }

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(logit_ops);

LogitOps simd_logit_ops() { return HWY_DYNAMIC_DISPATCH(logit_ops)(); }

}  // namespace boxilies
#endif
