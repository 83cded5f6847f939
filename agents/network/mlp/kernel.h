#pragma once

#include <functional>
#include <memory>

#include "agents/evaluator.h"
#include "agents/network/weights.h"
#include "agents/ops/int8_ops.h"
#include "agents/ops/row_ops.h"

namespace boxilies {

// A network laid out for evaluation on the CPU, without LibTorch. Immutable, so threads share one.
// A position's result never depends on the rest of its batch.
class Kernel {
 public:
  // `game` is the one to play. Both throw InputError if the network can't.
  // In float, as bots play. `ops` is simd_row_ops() wherever Highway is at hand.
  Kernel(const Weights& weights, const Game& game, RowOps ops);
  // In 8-bit integers, which is faster for a batch and off by about a hundredth.
  Kernel(const Weights& weights, const Game& game, Int8Ops ops, LogitOps logit_ops);

  // It may outlive the kernel.
  std::unique_ptr<Evaluator> evaluator() const { return make_evaluator_(); }

 private:
  std::function<std::unique_ptr<Evaluator>()> make_evaluator_;
};

// For self-play: in 8-bit integers where the CPU can multiply them, else in float.
Kernel fastest_kernel(const Weights& weights, const Game& game);

}  // namespace boxilies
