#include <cstddef>
#include <type_traits>

#include "agents/network/row_ops.h"
#include "env/bits.h"

// Later instruction sets add nothing that is used here, and registers of no fixed size can't be
// kept in arrays.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/network/row_ops_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Its vectors divide every width.
template <typename Number>
using Narrow = hn::CappedTag<Number, kRowAlignment>;

template <typename Vector>
HWY_INLINE Vector plus(Vector a, Vector b) {
  if constexpr (std::is_same_v<hn::TFromV<Vector>, Fixed>) {
    return hn::SaturatedAdd(a, b);
  } else {
    return hn::Add(a, b);
  }
}

template <typename Vector>
HWY_INLINE Vector plus_product(Vector sum, Vector a, Vector b) {
  if constexpr (std::is_same_v<hn::TFromV<Vector>, Fixed>) {
    return hn::SaturatedAdd(sum, hn::MulFixedPoint15(a, b));
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

// Runs `job` on blocks of kVectors vectors from `column` on, then on smaller ones for the rest.
// Eight sums at once keep all multiply-add units busy.
template <typename Tag, int kVectors = 8, typename Job>
HWY_INLINE void run_in_blocks(const Job& job, int width, int column = 0) {
  constexpr int kColumns = kVectors * hn::MaxLanes(Tag());
  for (; column + kColumns <= width; column += kColumns) job.template run<Tag, kVectors>(column);
  if constexpr (kColumns > kRowAlignment && kVectors > 1) {
    run_in_blocks<Tag, kVectors / 2>(job, width, column);
  } else if constexpr (kColumns > kRowAlignment) {
    run_in_blocks<Narrow<hn::TFromD<Tag>>, 1>(job, width, column);
  }
}

template <typename Number>
struct RowSum {
  const Number* matrix;
  int width;
  const std::int32_t* rows;
  int size;
  Number* out;

  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    constexpr Tag kTag;
    constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kTag);
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[v] = hn::Zero(kTag);
    for (int i = 0; i < size; ++i) {
      const Number* const row = matrix + std::ptrdiff_t{rows[i]} * width + column;
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[v] = plus(sums[v], hn::LoadU(kTag, row + v * kLanes));
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kTag, out + column + v * kLanes);
  }
};

template <typename Number>
void sum_rows(const Number* matrix, int width, const std::int32_t* rows, int size, Number* out) {
  run_in_blocks<hn::ScalableTag<Number>>(RowSum<Number>{matrix, width, rows, size, out}, width);
}

template <typename Number>
class Product {
 public:
  HWY_INLINE Product(const Linear<Number>& linear, const Number* input, Number* out)
      : linear_(linear), out_(out) {
    constexpr Narrow<Number> kTag;
    constexpr int kLanes = hn::MaxLanes(kTag);
    for (int first = 0; first < linear.inputs; first += kInputsInWord) {
      Bits word = 0;
      for (int i = first; i < HWY_MIN(linear.inputs, first + kInputsInWord); i += kLanes) {
        auto value = hn::LoadU(kTag, input + i);
        std::uint8_t bytes[8] = {};
        hn::StoreMaskBits(kTag, hn::Gt(value, hn::Zero(kTag)), bytes);
        word |= (Bits{bytes[0]} | Bits{bytes[1]} << 8) << (i - first);
        if constexpr (std::is_same_v<Number, Fixed>) {
          const auto most = hn::Set(kTag, static_cast<Fixed>(INT16_MAX / linear.gain));
          value = hn::Mul(hn::Min(value, most), hn::Set(kTag, linear.gain));
        }
        hn::StoreU(value, kTag, scales_ + i);
      }
      positive_[first / kInputsInWord] = word;
    }
  }

  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    constexpr Tag kTag;
    constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kTag);
    const std::ptrdiff_t width = linear_.width;
    const Number* const rows = linear_.rows + column;
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = plus(hn::LoadU(kTag, out_ + column + v * kLanes),
                     hn::LoadU(kTag, rows + linear_.inputs * width + v * kLanes));
    }
    for (int first = 0; first < linear_.inputs; first += kInputsInWord) {
      for (const int offset : Members(positive_[first / kInputsInWord])) {
        const Number* const row = rows + (first + offset) * width;
        const auto scale = hn::Set(kTag, scales_[first + offset]);
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) {
          sums[v] = plus_product(sums[v], scale, hn::LoadU(kTag, row + v * kLanes));
        }
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kTag, out_ + column + v * kLanes);
  }

 private:
  static constexpr int kInputsInWord = 64;

  Linear<Number> linear_;
  Number* out_;
  Bits positive_[kMaxWidth / kInputsInWord];
  alignas(64) Number scales_[kMaxWidth];
};

template <typename Number>
void add_product(const Linear<Number>& linear, const Number* input, Number* out) {
  run_in_blocks<hn::ScalableTag<Number>>(Product<Number>(linear, input, out), linear.width);
}

// exp(x) = 2^n * exp(rest) for the nearest n, and the rest is small enough for Taylor's series.
HWY_INLINE hn::Vec<Narrow<float>> exponential(hn::Vec<Narrow<float>> x) {
  constexpr Narrow<float> kTag;
  constexpr hn::RebindToSigned<Narrow<float>> kIntegers;
  constexpr float kLogOfTwo = 0.693147181F;
  const auto n = hn::NearestInt(hn::Mul(x, hn::Set(kTag, 1 / kLogOfTwo)));
  const auto rest = hn::NegMulAdd(hn::ConvertTo(kTag, n), hn::Set(kTag, kLogOfTwo), x);
  auto series = hn::Set(kTag, 1.0F / 720);
#pragma GCC unroll 6
  for (const float factorial : {120.0F, 24.0F, 6.0F, 2.0F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, rest, hn::Set(kTag, 1 / factorial));
  }
  const auto power = hn::ShiftLeft<23>(hn::Add(n, hn::Set(kIntegers, 127)));
  return hn::Mul(series, hn::BitCast(kTag, power));
}

void exponentiate(float* logits, int size) {
  constexpr Narrow<float> kTag;
  constexpr int kLanes = hn::MaxLanes(kTag);
  auto largest = hn::Set(kTag, logits[0]);
  for (int i = 0; i < size; i += kLanes) {
    const auto used = hn::FirstN(kTag, size - i);
    largest = hn::Max(largest, hn::IfThenElse(used, hn::LoadU(kTag, logits + i), largest));
  }
  largest = hn::MaxOfLanes(kTag, largest);
  // Far enough below to be nothing, but not a denormal number, which is slow.
  const auto lowest = hn::Set(kTag, -60.0F);
  for (int i = 0; i < size; i += kLanes) {
    const auto below = hn::Sub(hn::LoadU(kTag, logits + i), largest);
    const auto used = hn::IfThenElseZero(hn::FirstN(kTag, size - i), hn::Max(below, lowest));
    hn::StoreU(exponential(used), kTag, logits + i);
  }
}

}  // namespace

RowOps row_ops() {
  return {
      {sum_rows<float>, add_product<float>}, {sum_rows<Fixed>, add_product<Fixed>}, exponentiate};
}
const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(row_ops);
HWY_EXPORT(instruction_set);

RowOps simd_row_ops() { return HWY_DYNAMIC_DISPATCH(row_ops)(); }
const char* simd_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace boxilies
#endif
