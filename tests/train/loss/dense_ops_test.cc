#include "train/loss/dense_ops.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "env/base/random.h"
#include "tests/support/instruction_sets.h"

namespace boxilies {
namespace {

// Small whole numbers, so that every sum is exact.
std::vector<float> whole_numbers(int size, Random& random) {
  std::vector<float> numbers(size);
  for (float& number : numbers) number = static_cast<float>(random.below(7) - 3);
  return numbers;
}

std::vector<float> plain_product(const DenseProduct& product) {
  std::vector<float> out;
  for (std::ptrdiff_t row = 0; row < product.rows; ++row) {
    for (std::ptrdiff_t column = 0; column < product.columns; ++column) {
      float sum = product.bias != nullptr ? product.bias[column] : 0;
      for (std::ptrdiff_t i = 0; i < product.inner; ++i) {
        sum += product.left[row * product.row_stride + i * product.inner_stride] *
               product.right[i * product.columns + column];
      }
      if (product.mask != nullptr && product.mask[out.size()] <= 0) sum = 0;
      out.push_back(sum + (product.addend != nullptr ? product.addend[out.size()] : 0));
    }
  }
  return out;
}

TEST(DenseOps, AProductOfAnyShapeEqualsPlainLoops) {
  on_every_instruction_set([] {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
      const int rows = 1 + random.below(20);
      const int inner = 1 + random.below(9);
      const int columns = trial % 4 == 0 ? 1 + random.below(40) : 16 * (1 + random.below(7));
      const auto left = whole_numbers(rows * inner, random);
      const auto right = whole_numbers(inner * columns, random);
      const auto bias = whole_numbers(columns, random);
      const auto mask = whole_numbers(rows * columns, random);
      auto out = whole_numbers(rows * columns, random);
      const auto or_null = [&](const float* values) {
        return random.below(2) == 0 ? values : nullptr;
      };
      const bool is_transposed = trial % 3 == 0;
      const DenseProduct product = {left.data(),
                                    is_transposed ? 1 : inner,
                                    is_transposed ? rows : 1,
                                    right.data(),
                                    rows,
                                    inner,
                                    columns,
                                    out.data(),
                                    or_null(bias.data()),
                                    or_null(mask.data()),
                                    or_null(out.data())};
      const std::vector<float> expected = plain_product(product);
      simd_dense_ops().multiply(product);
      ASSERT_EQ(out, expected) << rows << " x " << inner << " x " << columns;
    }
  });
}

TEST(DenseOps, SumsOfListsEqualPlainLoops) {
  on_every_instruction_set([] {
    Random random(2);
    for (int trial = 0; trial < 60; ++trial) {
      constexpr int kRows = 9;
      constexpr int kLists = 5;
      const int columns = 16 * (1 + random.below(13));
      const bool adds = trial % 2 == 0;
      const auto matrix = whole_numbers(kRows * columns, random);
      auto out = whole_numbers(kLists * columns, random);
      auto expected = adds ? out : std::vector<float>(out.size());
      std::vector<std::int32_t> rows;
      std::vector<std::int32_t> starts = {0};
      for (int list = 0; list < kLists; ++list) {
        for (int left = random.below(6); left > 0; --left) {
          rows.push_back(random.below(kRows));
          for (int i = 0; i < columns; ++i) {
            expected[list * columns + i] += matrix[rows.back() * columns + i];
          }
        }
        starts.push_back(static_cast<int>(rows.size()));
      }
      simd_dense_ops().sum_lists({matrix.data(), columns, rows.data(), starts, out.data(), adds});
      ASSERT_EQ(out, expected) << columns;
    }
  });
}

TEST(DenseOps, AMatrixOfAnyShapeIsTransposed) {
  on_every_instruction_set([] {
    Random random(3);
    for (int trial = 0; trial < 60; ++trial) {
      const int rows = 1 + random.below(50);
      const int columns = 1 + random.below(50);
      const auto in = whole_numbers(rows * columns, random);
      std::vector<float> out(in.size());
      simd_dense_ops().transpose(in.data(), rows, columns, out.data());
      for (int i = 0; i < rows * columns; ++i) {
        ASSERT_EQ(out[i % columns * rows + i / columns], in[i]) << rows << " x " << columns;
      }
    }
  });
}

}  // namespace
}  // namespace boxilies
