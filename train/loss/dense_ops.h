#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The learner's arithmetic. A shard's products are so small that a library's calls and copies would
// cost as much as they do.
namespace boxilies {

// out = addend + (bias + left @ right where mask > 0). `right`, `mask`, `addend` and `out` are rows
// of `columns`, and `addend` may be `out`. The bias, the mask and the addend may be null.
struct DenseProduct {
  const float* left;
  std::ptrdiff_t row_stride;  // Of `left`, which may so be transposed.
  std::ptrdiff_t inner_stride;
  const float* right;
  int rows;
  int inner;
  int columns;
  float* out;
  const float* bias = nullptr;
  const float* mask = nullptr;
  const float* addend = nullptr;
};

struct DenseOps {
  void (*multiply)(const DenseProduct& product);
  // out = relu(in), for a multiple of kRowAlignment. They may be the same.
  void (*rectify)(const float* in, std::ptrdiff_t size, float* out);
  // Zeroes `values` wherever `mask` is not positive, for such a multiple.
  void (*keep_where)(const float* mask, std::ptrdiff_t size, float* values);
  // to += scale * from, for such a multiple.
  void (*add_scaled)(const float* from, float scale, int size, float* to);
  // For numbers that fit.
  void (*narrow)(std::span<const std::int32_t> numbers, std::int16_t* out);
  // Adds the other lists to the first, in their order.
  void (*sum_into_first)(std::span<float* const> lists, std::ptrdiff_t size);
};

DenseOps simd_dense_ops();

}  // namespace boxilies
