#pragma once

#include <memory>

#include "agents/evaluator.h"
#include "agents/network/row_ops.h"
#include "agents/network/weights.h"

namespace boxilies {

// A network laid out for evaluation on the CPU, without LibTorch. Immutable, so threads share one.
// A position's result never depends on the rest of its batch.
class Kernel {
 public:
  // `game` is the one to play. Throws InputError if the network can't.
  // `ops` is simd_row_ops() wherever Highway is at hand.
  Kernel(const Weights& weights, const Game& game, RowOps ops);

  // It may outlive the kernel.
  std::unique_ptr<Evaluator> evaluator() const;

  struct Tables;

 private:
  std::shared_ptr<const Tables> tables_;
};

}  // namespace boxilies
