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

// Calls job.run<vectors>(tag, column) on blocks that cover the columns, the widest first.
template <int kVectors, typename Job>
HWY_INLINE void for_each_block(std::ptrdiff_t columns, const Job& job) {
  std::ptrdiff_t column = 0;
  for (; column + kVectors * kLanes <= columns; column += kVectors * kLanes) {
    job.template run<kVectors>(kTag, column);
  }
  if (kVectors > 2 && column + 2 * kLanes <= columns) {
    job.template run<2>(kTag, column);
    column += 2 * kLanes;
  }
  for (; column + kLanes <= columns; column += kLanes) job.template run<1>(kTag, column);
  constexpr hn::CappedTag<float, 4> kFew;
  for (; kLanes > 4 && column + 4 <= columns; column += 4) job.template run<1>(kFew, column);
  for (; column < columns; ++column) job.template run<1>(hn::CappedTag<float, 1>(), column);
}

template <int kRows>
struct TileRow {
  const DenseProduct& product;
  int row;

  template <int kVectors, typename Tag>
  HWY_INLINE void run(Tag tag, std::ptrdiff_t column) const {
    multiply_tile<kRows, kVectors>(tag, product, row, column);
  }
};

// From `row` on: tiles of kRows, and then lower ones for the rest.
template <int kRows = 6>
HWY_INLINE void multiply_rows(const DenseProduct& product, int row = 0) {
  // As many as the registers hold.
  constexpr int kVectors = kLanes == kRowAlignment ? 3 : 2;
  for (; row + kRows <= product.rows; row += kRows) {
    for_each_block<kVectors>(product.columns, TileRow<kRows>{product, row});
  }
  if constexpr (kRows > 1) multiply_rows<kRows == 6 ? 4 : kRows / 2>(product, row);
}

void multiply(const DenseProduct& product) { multiply_rows(product); }

void multiply_listed(const ListedColumns& matrix, const float* input, float* out) {
  // So many sums don't wait for each other.
  constexpr int kOutputs = 8;
  const auto [transposed, width, columns, views, images, listed] = matrix;
  for (std::size_t first = 0; first < listed.size(); first += kOutputs) {
    const auto output = [&](int i) {
      return matrix.listed[HWY_MIN(first + i, matrix.listed.size() - 1)];
    };
    hn::Vec<decltype(kTag)> sums[kOutputs];
    float rests[kOutputs] = {};
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(kTag);
    for (std::ptrdiff_t view = 0; view < views; ++view) {
      const float* const part = input + view * width;
      const float* rows[kOutputs];
#pragma GCC unroll 8
      for (int i = 0; i < kOutputs; ++i) {
        rows[i] = transposed + std::ptrdiff_t{images[view * columns + output(i)]} * width;
      }
      std::ptrdiff_t unit = 0;
      for (; unit + kLanes <= width; unit += kLanes) {
        const auto factor = hn::LoadU(kTag, part + unit);
#pragma GCC unroll 8
        for (int i = 0; i < kOutputs; ++i) {
          sums[i] = hn::MulAdd(factor, hn::LoadU(kTag, rows[i] + unit), sums[i]);
        }
      }
      for (; unit < width; ++unit) {
#pragma GCC unroll 8
        for (int i = 0; i < kOutputs; ++i) rests[i] += part[unit] * rows[i][unit];
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kOutputs; ++i) {
      out[output(i)] = hn::GetLane(hn::SumOfLanes(kTag, sums[i])) + rests[i];
    }
  }
}

// Of one view.
struct ListedBlock {
  const ListedColumns& matrix;
  const std::int32_t* images;
  const float* input;
  const float* slope;
  const float* shared;
  float* gradient;
  float* out;

  template <int kVectors, typename Tag>
  HWY_INLINE void run(Tag tag, std::ptrdiff_t unit) const {
    const float* const weights = matrix.transposed + unit;
    float* const gradients = gradient + unit;
    const std::ptrdiff_t width = matrix.width;
    hn::Vec<Tag> inputs[kVectors];
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      inputs[v] = hn::LoadU(tag, input + unit + v * kLanes);
      sums[v] = shared != nullptr ? hn::LoadU(tag, shared + unit + v * kLanes) : hn::Zero(tag);
    }
    for (const std::int32_t output : matrix.listed) {
      const auto factor = hn::Set(tag, slope[output]);
      const std::ptrdiff_t row = images[output] * width;
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        float* const place = gradients + row + v * kLanes;
        sums[v] = hn::MulAdd(factor, hn::LoadU(tag, weights + row + v * kLanes), sums[v]);
        hn::StoreU(hn::MulAdd(factor, inputs[v], hn::LoadU(tag, place)), tag, place);
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(hn::IfThenElseZero(hn::Gt(inputs[v], hn::Zero(tag)), sums[v]), tag,
                 out + unit + v * kLanes);
    }
  }
};

void listed_back(const ListedColumns& matrix, const float* input, const float* slope,
                 const float* shared, float* gradient, float* out) {
  for (std::ptrdiff_t view = 0; view < matrix.views; ++view) {
    const std::ptrdiff_t first = view * matrix.width;
    for_each_block<4>(matrix.width,
                      ListedBlock{matrix, matrix.images + view * matrix.columns, input + first,
                                  slope, shared, gradient, out + first});
  }
}

void square_back(const float* input, std::ptrdiff_t size, float* slope) {
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    const auto value = hn::LoadU(kTag, input + i);
    hn::StoreU(hn::Mul(hn::Add(value, value), hn::LoadU(kTag, slope + i)), kTag, slope + i);
  }
}

struct ListBlock {
  ListSums lists;

  template <int kVectors, typename Tag>
  HWY_INLINE void run(Tag tag, std::ptrdiff_t column) const {
    const auto [matrix, columns, rows, starts, out, adds] = lists;
    for (std::ptrdiff_t list = 0; list + 1 < std::ssize(starts); ++list) {
      if (adds && starts[list] == starts[list + 1]) continue;
      hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
      for (auto& sum : sums) sum = hn::Zero(tag);
      for (int i = starts[list]; i < starts[list + 1]; ++i) {
        const float* const row = matrix + std::ptrdiff_t{rows[i]} * columns + column;
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) {
          sums[v] = hn::Add(sums[v], hn::LoadU(tag, row + v * kLanes));
        }
      }
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        float* const place = out + list * columns + column + v * kLanes;
        hn::StoreU(adds ? hn::Add(sums[v], hn::LoadU(tag, place)) : sums[v], tag, place);
      }
    }
  }
};

void sum_lists(const ListSums& sums) {
  constexpr int kVectors = 48 / kLanes;  // A row of master.
  for_each_block<HWY_MIN(kVectors, 6)>(sums.columns, ListBlock{sums});
}

// In strips, so that each line of the cache is filled at once.
void transpose(const float* in, int rows, int columns, float* out) {
  for (std::ptrdiff_t first = 0; first < rows; first += kRowAlignment) {
    const std::ptrdiff_t end = HWY_MIN(rows, first + kRowAlignment);
    for (std::ptrdiff_t column = 0; column < columns; ++column) {
#pragma GCC unroll 8
      for (std::ptrdiff_t row = first; row < end; ++row) {
        out[column * rows + row] = in[row * columns + column];
      }
    }
  }
}

// A NaN stays one, so that a run that diverges is noticed.
void rectify(const float* in, std::ptrdiff_t size, float* out) {
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    const auto value = hn::LoadU(kTag, in + i);
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(value, hn::Zero(kTag)), value), kTag, out + i);
  }
}

void pool_back(const float* pooled_slope, int width, const Groups& groups, const float* rectified,
               float* slope) {
  for (int group = 0; group < groups.count; ++group, pooled_slope += std::ptrdiff_t{2} * width) {
    const auto share = hn::Set(kTag, 1 / groups.size_of(group));
    for (std::ptrdiff_t row = groups.starts[group]; row < groups.starts[group + 1]; ++row) {
      const auto weight = hn::Set(kTag, groups.weights == nullptr ? 1 : groups.weights[row]);
      for (std::ptrdiff_t i = 0, place = row * width; i < width; i += kLanes, place += kLanes) {
        const auto each = hn::MulAdd(
            share, hn::LoadU(kTag, pooled_slope + i),
            hn::Mul(hn::Set(kTag, kSumScale), hn::LoadU(kTag, pooled_slope + width + i)));
        const auto is_kept = hn::Gt(hn::LoadU(kTag, rectified + place), hn::Zero(kTag));
        const auto sum = hn::MulAdd(weight, each, hn::LoadU(kTag, slope + place));
        hn::StoreU(hn::IfThenElseZero(is_kept, sum), kTag, slope + place);
      }
    }
  }
}

void pass_back(const float* slope, int width, const std::int32_t* links, const Groups& groups,
               float* terms, float* broadcasts) {
  for (int group = 0; group < groups.count; ++group, broadcasts += width) {
    for (std::ptrdiff_t i = 0; i < width; i += kLanes) {
      hn::StoreU(hn::Zero(kTag), kTag, broadcasts + i);
    }
    for (std::ptrdiff_t node = groups.starts[group]; node < groups.starts[group + 1]; ++node) {
      const float* linked[kMostLinks];
#pragma GCC unroll 4
      for (int k = 0; k < kMostLinks; ++k) {
        linked[k] = slope + std::ptrdiff_t{links[node * kMostLinks + k]} * width;
      }
      for (std::ptrdiff_t i = 0; i < width; i += kLanes) {
        const auto own = hn::LoadU(kTag, slope + node * width + i);
        const auto of = [&](int k) HWY_ATTR { return hn::LoadU(kTag, linked[k] + i); };
        hn::StoreU(own, kTag, terms + 2 * node * width + i);
        hn::StoreU(hn::Add(hn::Add(of(0), of(1)), hn::Add(of(2), of(3))), kTag,
                   terms + (2 * node + 1) * width + i);
        hn::StoreU(hn::Add(own, hn::LoadU(kTag, broadcasts + i)), kTag, broadcasts + i);
      }
    }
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

DenseOps dense_ops() {
  return {multiply, multiply_listed, listed_back, square_back, sum_lists, transpose,
          rectify,  pool_back,       pass_back,   add_scaled,  narrow,    sum_into_first};
}

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(dense_ops);

DenseOps simd_dense_ops() { return HWY_DYNAMIC_DISPATCH(dense_ops)(); }

}  // namespace boxilies
#endif
