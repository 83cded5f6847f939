#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/conv/features.h"
#include "agents/ops/row_ops.h"

namespace boxilies::conv {

// The steps of the network that join rows, for the kernel and for the hand-written gradient.

// `terms` has rows of `width`: own and passed for each node, then the broadcast of each position,
// then zeros. Each u is the sum of kMixedRows of them.
inline constexpr int kMixedRows = kSides + 2;
inline int mixed_terms(const Batch& batch) { return 2 * batch.nodes() + batch.size() + 1; }
void list_mixed_rows(const Batch& batch, std::vector<std::int32_t>& rows);
// The same for a batch that is part of a larger one, whose terms start at these rows.
struct TermRows {
  int nodes;
  int broadcasts;
  int zeros;
};
void list_mixed_rows(const Batch& batch, TermRows first, std::int32_t* out);

// pool() of each group of rows that `starts` marks out. Null weights are all 1.
void pool(const RowOps& ops, const float* rows, int width, std::span<const std::int32_t> starts,
          const float* weights, float* out);
// What pool() divides a group's sum by.
float pooled_size(std::span<const std::int32_t> starts, const float* weights, int group);

}  // namespace boxilies::conv
