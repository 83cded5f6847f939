#include "agents/ops/logit_ops.h"
#include "env/base/simd_targets.h"
#include "train/loss/dense_ops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/loss/dense_ops_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kRowAlignment> kTag;
constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kTag);

// A tile whose sums stay in registers.
template <int kRows, int kVectors, typename Tag>
HWY_INLINE void multiply_tile(Tag tag, const DenseProduct& product, std::ptrdiff_t row,
                              std::ptrdiff_t column) {
  const auto [left, row_stride, inner_stride, right, rows, inner, columns, out, bias, mask,
              addend] = product;
  hn::Vec<Tag> sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) {
    const auto first = bias != nullptr ? hn::LoadU(tag, bias + column + v * kLanes) : hn::Zero(tag);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) sums[r][v] = first;
  }
  const float* factors = left + row * row_stride;
  const float* terms = right + column;
  for (int i = 0; i < inner; ++i, factors += inner_stride, terms += columns) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(tag, factors[r * row_stride]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, hn::LoadU(tag, terms + v * kLanes), sums[r][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      const std::ptrdiff_t place = (row + r) * columns + column + v * kLanes;
      auto sum = sums[r][v];
      if (mask != nullptr) {
        sum = hn::IfThenElseZero(hn::Gt(hn::LoadU(tag, mask + place), hn::Zero(tag)), sum);
      }
      if (addend != nullptr) sum = hn::Add(sum, hn::LoadU(tag, addend + place));
      hn::StoreU(sum, tag, out + place);
    }
  }
}

// From `row` on: tiles of kRows, and then lower ones for the rest.
template <int kRows = 6>
HWY_INLINE void multiply_rows(const DenseProduct& product, int row = 0) {
  // As many as the registers hold.
  constexpr int kVectors = kLanes == kRowAlignment ? 3 : 2;
  for (; row + kRows <= product.rows; row += kRows) {
    std::ptrdiff_t column = 0;
    for (; column + kVectors * kLanes <= product.columns; column += kVectors * kLanes) {
      multiply_tile<kRows, kVectors>(kTag, product, row, column);
    }
    for (; kLanes == kRowAlignment && column + kLanes <= product.columns; column += kLanes) {
      multiply_tile<kRows, 1>(kTag, product, row, column);
    }
    for (; column < product.columns; ++column) {
      multiply_tile<kRows, 1>(hn::CappedTag<float, 1>(), product, row, column);
    }
  }
  if constexpr (kRows > 1) multiply_rows<kRows == 6 ? 4 : kRows / 2>(product, row);
}

void multiply(const DenseProduct& product) { multiply_rows(product); }

// A NaN stays one, so that a run that diverges is noticed.
void rectify(const float* in, std::ptrdiff_t size, float* out) {
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    const auto value = hn::LoadU(kTag, in + i);
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(value, hn::Zero(kTag)), value), kTag, out + i);
  }
}

void keep_where(const float* mask, std::ptrdiff_t size, float* values) {
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    const auto is_kept = hn::Gt(hn::LoadU(kTag, mask + i), hn::Zero(kTag));
    hn::StoreU(hn::IfThenElseZero(is_kept, hn::LoadU(kTag, values + i)), kTag, values + i);
  }
}

void add_scaled(const float* from, float scale, int size, float* to) {
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    hn::StoreU(hn::MulAdd(hn::Set(kTag, scale), hn::LoadU(kTag, from + i), hn::LoadU(kTag, to + i)),
               kTag, to + i);
  }
}

void narrow(std::span<const std::int32_t> numbers, std::int16_t* out) {
  constexpr hn::Rebind<std::int32_t, decltype(kTag)> kWide;
  constexpr hn::Rebind<std::int16_t, decltype(kTag)> kNarrow;
  std::ptrdiff_t i = 0;
  for (; i + kLanes <= std::ssize(numbers); i += kLanes) {
    hn::StoreU(hn::DemoteTo(kNarrow, hn::LoadU(kWide, &numbers[i])), kNarrow, out + i);
  }
  for (; i < std::ssize(numbers); ++i) out[i] = static_cast<std::int16_t>(numbers[i]);
}

void sum_into_first(std::span<float* const> lists, std::ptrdiff_t size) {
  float* const sum = lists[0];
  for (const float* const list : lists.subspan(1)) {
    std::ptrdiff_t i = 0;
    for (; i + kLanes <= size; i += kLanes) {
      hn::StoreU(hn::Add(hn::LoadU(kTag, sum + i), hn::LoadU(kTag, list + i)), kTag, sum + i);
    }
    for (; i < size; ++i) sum[i] += list[i];
  }
}

}  // namespace

DenseOps dense_ops() { return {multiply, rectify, keep_where, add_scaled, narrow, sum_into_first}; }

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(dense_ops);

DenseOps simd_dense_ops() { return HWY_DYNAMIC_DISPATCH(dense_ops)(); }

}  // namespace boxilies
#endif
