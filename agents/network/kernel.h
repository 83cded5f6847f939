#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "agents/evaluator.h"
#include "agents/network/row_ops.h"
#include "agents/network/weights.h"

namespace boxilies {

// Bots play in float. Self-play takes 16-bit fixed point, which halves the bytes to read and
// doubles the numbers in a register, and is off by about a hundredth.
enum class Precision : std::uint8_t { kFloat, kFixed };

// A network laid out for evaluation on the CPU, without LibTorch. Immutable, so threads share one.
// A position's result never depends on the rest of its batch.
class Kernel {
 public:
  // `game` is the one to play. Throws InputError if the network can't.
  // `ops` is simd_row_ops() wherever Highway is at hand.
  Kernel(const Weights& weights, const Game& game, RowOps ops,
         Precision precision = Precision::kFloat);

  // It may outlive the kernel.
  std::unique_ptr<Evaluator> evaluator() const { return make_evaluator_(); }

 private:
  std::function<std::unique_ptr<Evaluator>()> make_evaluator_;
};

}  // namespace boxilies
