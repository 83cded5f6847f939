#include <cstddef>

#include "agents/network/row_ops.h"

// Vectors of unknown size can't be kept in an array, and may be wider than kRowAlignment.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/network/row_ops_simd.cc"
#include <hwy/foreach_target.h>
// These two must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kRowAlignment>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

int list_positive(const float* values, int width, std::int32_t* indices, float* positives) {
  const Floats floats;
  const hn::RebindToSigned<Floats> integers;
  auto index = hn::Iota(integers, 0);
  std::size_t size = 0;
  for (int i = 0; i < width; i += kLanes) {
    const auto value = hn::LoadU(floats, values + i);
    const auto positive = hn::Gt(value, hn::Zero(floats));
    hn::CompressStore(index, hn::RebindMask(integers, positive), integers, indices + size);
    size += hn::CompressStore(value, positive, floats, positives + size);
    index = hn::Add(index, hn::Set(integers, kLanes));
  }
  return static_cast<int>(size);
}

// Takes blocks of kVectors vectors from `column` on, then smaller ones for the rest. Eight sums at
// once keep both multiply-add units busy.
template <int kVectors>
HWY_INLINE void add_blocks(const float* matrix, int width, const std::int32_t* rows,
                           const float* scales, int size, float* out, int column) {
  const Floats floats;
  for (; column + kVectors * kLanes <= width; column += kVectors * kLanes) {
    hn::Vec<Floats> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[v] = hn::LoadU(floats, out + column + v * kLanes);
    for (int i = 0; i < size; ++i) {
      const float* const row = matrix + std::ptrdiff_t{rows[i]} * width + column;
      const auto scale = hn::Set(floats, scales[i]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        sums[v] = hn::MulAdd(scale, hn::LoadU(floats, row + v * kLanes), sums[v]);
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], floats, out + column + v * kLanes);
  }
  if constexpr (kVectors > 1) {
    add_blocks<kVectors / 2>(matrix, width, rows, scales, size, out, column);
  }
}

void add_rows(const float* matrix, int width, const std::int32_t* rows, const float* scales,
              int size, float* out) {
  add_blocks<8>(matrix, width, rows, scales, size, out, 0);
}

void exponentiate(float* logits, int size) {
  const Floats floats;
  auto largest = hn::Set(floats, logits[0]);
  for (int i = 0; i < size; i += kLanes) {
    const auto used = hn::FirstN(floats, size - i);
    largest = hn::Max(largest, hn::IfThenElse(used, hn::LoadU(floats, logits + i), largest));
  }
  largest = hn::MaxOfLanes(floats, largest);
  // Far enough below to be nothing, but not a denormal number, which is slow.
  const auto lowest = hn::Set(floats, -60.0F);
  for (int i = 0; i < size; i += kLanes) {
    const auto below = hn::Sub(hn::LoadU(floats, logits + i), largest);
    const auto used = hn::IfThenElseZero(hn::FirstN(floats, size - i), hn::Max(below, lowest));
    hn::StoreU(hn::Exp(floats, used), floats, logits + i);
  }
}

}  // namespace

RowOps row_ops() { return {list_positive, add_rows, exponentiate}; }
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
