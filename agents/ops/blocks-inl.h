// Highway includes this once for each instruction set, so its guard toggles.
#if defined(BOXILIES_BLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BOXILIES_BLOCKS_INL
#undef BOXILIES_BLOCKS_INL
#else
#define BOXILIES_BLOCKS_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "agents/ops/row_ops.h"

// Work on a row of numbers, cut into blocks whose sums stay in registers.
HWY_BEFORE_NAMESPACE();
namespace boxilies::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kRowAlignment> kFloats;
constexpr int kFloatLanes = hn::MaxLanes(kFloats);

// Eight sums at once keep all multiply-add units busy. A WebAssembly engine has no registers for
// them beside their operands.
constexpr int kSumsAtOnce = HWY_TARGET == HWY_WASM ? 6 : 8;

// Runs `job` on blocks of kVectors vectors from `column` on, then on one block for the rest.
template <typename Number, int kVectors = kSumsAtOnce, typename Job>
HWY_INLINE void run_in_blocks(const Job& job, int width, int column = 0) {
  using Tag = hn::ScalableTag<Number>;
  constexpr int kLanes = hn::MaxLanes(Tag());
  constexpr int kColumns = kVectors * kLanes;
  for (; column + kColumns <= width; column += kColumns) job.template run<Tag, kVectors>(column);
  if constexpr (kColumns > kRowAlignment && kVectors > 1) {
    constexpr int kFewer = kVectors - HWY_MAX(1, kRowAlignment / kLanes);
    if (column < width) run_in_blocks<Number, kFewer>(job, width, column);
  } else if constexpr (kColumns > kRowAlignment) {
    if (column < width) job.template run<hn::CappedTag<Number, kRowAlignment>, 1>(column);
  }
}

// `out.store(tag, sum, column)` takes the result.
template <typename Number, typename Out>
struct RowSum {
  const Number* matrix;
  int width;
  const std::int32_t* rows;
  int size;
  Out out;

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
      for (int v = 0; v < kVectors; ++v) {
        sums[v] = hn::Add(sums[v], hn::LoadU(kTag, row + v * kLanes));
      }
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) out.store(kTag, sums[v], column + v * kLanes);
  }
};

}  // namespace boxilies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
