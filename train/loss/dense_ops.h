#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "agents/ops/row_ops.h"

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

// Row i of `out` is set to the sum of the rows of `matrix` in list i, or that is added to it.
struct ListSums {
  const float* matrix;
  int columns;
  const std::int32_t* rows;
  std::span<const std::int32_t> starts;  // Of each list in `rows`, and the end.
  float* out;
  bool adds = false;
};

// Some outputs of a product, for one input of `views` parts. Output i is the sum of each part
// times the column of its image of i.
struct ListedColumns {
  const float* transposed;  // A row for each column.
  int width;                // Of a part.
  int columns;
  int views;
  const std::int32_t* images;  // By view, and then by output.
  std::span<const std::int32_t> listed;
};

struct DenseOps {
  void (*multiply)(const DenseProduct& product);
  // Sets the listed entries of `out`.
  void (*multiply_listed)(const ListedColumns& columns, const float* input, float* out);
  // The way back from those entries of `slope`. It adds to the gradient, which is transposed too,
  // and sets `out` to the input's slope where the input is positive. Each part's slope starts from
  // `shared`, unless that is null.
  void (*listed_back)(const ListedColumns& columns, const float* input, const float* slope,
                      const float* shared, float* gradient, float* out);
  // The way back through squares: slope *= 2 * input, for a multiple of kRowAlignment.
  void (*square_back)(const float* input, std::ptrdiff_t size, float* slope);
  void (*sum_lists)(const ListSums& sums);
  void (*transpose)(const float* in, int rows, int columns, float* out);
  // out = relu(in), for a multiple of kRowAlignment. They may be the same.
  void (*rectify)(const float* in, std::ptrdiff_t size, float* out);
  // The way back through RowOps::pool(): adds to `slope`, which is then zeroed wherever `rectified`
  // is not positive.
  void (*pool_back)(const float* pooled_slope, int width, const Groups& groups,
                    const float* rectified, float* slope);
  // And through the sums of RowOps::pass_messages(), whose links go both ways. Row -1 of `slope` is
  // zeros.
  void (*pass_back)(const float* slope, int width, const std::int32_t* links, const Groups& groups,
                    float* terms, float* broadcasts);
  // to += scale * from, for such a multiple.
  void (*add_scaled)(const float* from, float scale, int size, float* to);
  // For numbers that fit.
  void (*narrow)(std::span<const std::int32_t> numbers, std::int16_t* out);
  // Adds the other lists to the first, in their order.
  void (*sum_into_first)(std::span<float* const> lists, std::ptrdiff_t size);
};

DenseOps simd_dense_ops();

}  // namespace boxilies
