#include <cstddef>

#include "agents/ops/int16_ops.h"
#include "agents/ops/int8_ops.h"
#include "agents/ops/row_ops.h"
#include "env/base/bits.h"
#include "env/base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/ops/row_ops_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "agents/ops/blocks-inl.h"
#include "agents/ops/int16_ops-inl.h"
#include "agents/ops/int8_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace {

struct FloatRow {
  float* values;

  template <typename Tag>
  HWY_INLINE void store(Tag tag, hn::Vec<Tag> sum, std::ptrdiff_t column) const {
    hn::StoreU(sum, tag, values + column);
  }
};

void sum_rows(const float* matrix, int width, const std::int32_t* rows, int size, float* out) {
  run_in_blocks<float>(RowSum<float, FloatRow>{matrix, width, rows, size, {out}}, width);
}

struct EqualLists {
  RowSum<float, FloatRow> first;
  int count;

  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    RowSum<float, FloatRow> sum = first;
    for (int i = 0; i < count; ++i, sum.rows += sum.size, sum.out.values += sum.width) {
      sum.run<Tag, kVectors>(column);
    }
  }
};

void sum_lists(const float* matrix, int width, const std::int32_t* rows, int size, int count,
               float* out) {
  run_in_blocks<float>(EqualLists{{matrix, width, rows, size, {out}}, count}, width);
}

// `add_row(tag, group, row, column, sums)` adds a row's vectors to their sums.
template <typename AddRow>
struct Pooling {
  AddRow add_row;
  std::ptrdiff_t width;
  Groups groups;
  float* pooled;

  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    constexpr Tag kTag;
    constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kTag);
    for (int group = 0; group < groups.count; ++group) {
      hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[v] = hn::Zero(kTag);
      for (std::ptrdiff_t row = groups.starts[group], end = groups.starts[group + 1]; row < end;
           ++row) {
        add_row(kTag, group, row, column, sums);
      }
      const auto share = hn::Set(kTag, 1 / groups.size_of(group));
      float* const means = pooled + 2 * width * group + column;
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        hn::StoreU(hn::Mul(sums[v], share), kTag, means + v * kLanes);
        hn::StoreU(hn::Mul(sums[v], hn::Set(kTag, kSumScale)), kTag, means + width + v * kLanes);
      }
    }
  }
};

struct WeightedRow {
  const float* rows;
  std::ptrdiff_t width;
  const float* weights;

  template <typename Tag, int kVectors>
  HWY_INLINE void operator()(Tag tag, int /*group*/, std::ptrdiff_t row, int column,
                             hn::Vec<Tag> (&sums)[kVectors]) const {
    const auto weight = hn::Set(tag, weights == nullptr ? 1 : weights[row]);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      const auto value = hn::LoadU(tag, rows + row * width + column + v * hn::Lanes(tag));
      sums[v] = hn::MulAdd(hn::ZeroIfNegative(value), weight, sums[v]);
    }
  }
};

void pool(const float* rows, int width, const Groups& groups, float* pooled) {
  run_in_blocks<float>(Pooling<WeightedRow>{{rows, width, groups.weights}, width, groups, pooled},
                       width);
}

struct MessageRow {
  Messages messages;
  std::ptrdiff_t width;
  float* out;

  template <typename Tag, int kVectors>
  HWY_INLINE void operator()(Tag tag, int group, std::ptrdiff_t node, int column,
                             hn::Vec<Tag> (&sums)[kVectors]) const {
    const float* rows[2 + kMostLinks] = {messages.terms + 2 * node * width + column,
                                         messages.broadcasts + group * width + column};
#pragma GCC unroll 4
    for (int i = 0; i < kMostLinks; ++i) {
      rows[2 + i] =
          messages.terms + width + column + 2 * width * messages.links[node * kMostLinks + i];
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      auto sum = hn::LoadU(tag, rows[0] + v * hn::Lanes(tag));
#pragma GCC unroll 5
      for (int i = 1; i < 2 + kMostLinks; ++i) {
        sum = hn::Add(sum, hn::LoadU(tag, rows[i] + v * hn::Lanes(tag)));
      }
      // In this order a NaN stays one, so that a run that diverges is noticed.
      sum = hn::Max(hn::Zero(tag), sum);
      hn::StoreU(sum, tag, out + node * width + column + v * hn::Lanes(tag));
      sums[v] = hn::Add(sums[v], sum);
    }
  }
};

void pass_messages(const Messages& messages, int width, const Groups& groups, float* out,
                   float* pooled) {
  run_in_blocks<float>(Pooling<MessageRow>{{messages, width, out}, width, groups, pooled}, width);
}

// From `column` on, as far as whole blocks reach. Returns that column.
template <int kVectors, typename Tag>
HWY_INLINE int pool_squares_from(int column, Tag tag, const float* rows, int width, int count,
                                 float* out) {
  constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Tag());
  for (; column + kVectors * kLanes <= width; column += kVectors * kLanes) {
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (std::ptrdiff_t row = 0; row < count; ++row) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        const auto value =
            hn::Max(hn::Zero(tag), hn::LoadU(tag, rows + row * width + column + v * kLanes));
        sums[v] = hn::MulAdd(value, value, sums[v]);
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], tag, out + column + v * kLanes);
  }
  return column;
}

void pool_squares(const float* rows, int width, int count, float* out) {
  int column = pool_squares_from<4>(0, kFloats, rows, width, count, out);
  column = pool_squares_from<1>(column, kFloats, rows, width, count, out);
  pool_squares_from<1>(column, hn::CappedTag<float, 1>(), rows, width, count, out);
}

class Product {
 public:
  HWY_INLINE Product(const Linear& linear, const float* input, float* out)
      : linear_(linear), out_(out) {
    for (int first = 0; first < linear.inputs; first += kInputsInWord) {
      Bits word = 0;
      for (int i = first; i < HWY_MIN(linear.inputs, first + kInputsInWord); i += kFloatLanes) {
        const auto value = hn::LoadU(kFloats, input + i);
        std::uint8_t bytes[8] = {};
        hn::StoreMaskBits(kFloats, hn::Gt(value, hn::Zero(kFloats)), bytes);
        word |= (Bits{bytes[0]} | Bits{bytes[1]} << 8) << (i - first);
        hn::StoreU(value, kFloats, scales_ + i);
      }
      positive_[first / kInputsInWord] = word;
    }
  }

  template <typename Tag, int kVectors>
  HWY_INLINE void run(int column) const {
    constexpr Tag kTag;
    constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kTag);
    const std::ptrdiff_t width = linear_.width;
    const float* const rows = linear_.rows + column;
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::Add(hn::LoadU(kTag, out_ + column + v * kLanes),
                        hn::LoadU(kTag, rows + linear_.inputs * width + v * kLanes));
    }
    for (int first = 0; first < linear_.inputs; first += kInputsInWord) {
      for (const int offset : Members(positive_[first / kInputsInWord])) {
        const float* const row = rows + (first + offset) * width;
        const auto scale = hn::Set(kTag, scales_[first + offset]);
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) {
          sums[v] = hn::MulAdd(scale, hn::LoadU(kTag, row + v * kLanes), sums[v]);
        }
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kTag, out_ + column + v * kLanes);
  }

 private:
  static constexpr int kInputsInWord = 64;

  Linear linear_;
  float* out_;
  Bits positive_[kMaxWidth / kInputsInWord];
  alignas(64) float scales_[kMaxWidth];
};

void add_product(const Linear& linear, const float* input, float* out) {
  run_in_blocks<float>(Product(linear, input, out), linear.width);
}

}  // namespace

RowOps row_ops() {
  return {sum_rows, add_product, sum_lists, pool, pass_messages, pool_squares, simd_logit_ops()};
}
const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boxilies {

HWY_EXPORT(row_ops);
HWY_EXPORT(int8_ops);
HWY_EXPORT(int16_ops);
HWY_EXPORT(instruction_set);

RowOps simd_row_ops() { return HWY_DYNAMIC_DISPATCH(row_ops)(); }
std::optional<Int8Ops> simd_int8_ops() { return HWY_DYNAMIC_DISPATCH(int8_ops)(); }
std::optional<Int16Ops> simd_int16_ops() { return HWY_DYNAMIC_DISPATCH(int16_ops)(); }
const char* simd_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace boxilies
#endif
