#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/evaluator.h"
#include "agents/network/conv/hand.h"

namespace boxilies::conv {

// Encodes the questions of some searches, round by round. A search mostly asks for a position's
// moves in the round after it asked for its value, so then the features are only copied.
class QueryEncoder {
 public:
  // The two batches must be as the last call left them.
  void encode(const Game& game, std::span<const Query> queries, Batch& with_moves, Batch& values);

 private:
  RecentHands hands_;
  Batch last_;
  std::vector<std::uint64_t> last_keys_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace boxilies::conv
