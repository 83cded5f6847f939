#pragma once

#include <functional>
#include <memory>
#include <span>

#include "env/game/placement.h"
#include "env/game/rules.h"
#include "env/game/state.h"

namespace boxilies {

// What a position is worth to the player to move.
struct Value {
  float outcome = 0;  // The chance of a win minus that of a loss.
  float margin = 0;   // The expected final margin.

  static constexpr Value exact(int final_margin) {
    return {static_cast<float>(sign(final_margin)), static_cast<float>(final_margin)};
  }
  // For the other player.
  constexpr Value operator-() const { return {-outcome, -margin}; }
  bool operator==(const Value&) const = default;
};

// A question about one unfinished position, with room for the answer.
struct Query {
  const State* state = nullptr;
  std::span<const Placement> moves;  // Empty if only the value is wanted.
  std::span<float> logits;           // Out: one for each move. Their softmax is the prior.
  Value value;                       // Out.
  // Null: the one that the evaluator was made for. Only some networks take another.
  const Game* game = nullptr;
};

// An evaluator's value is no value: not a number, or far out of range.
class EvaluatorError : public InputError {
 public:
  using InputError::InputError;
};

// Judges positions for a search. One thread uses an evaluator at a time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;
  virtual void evaluate(std::span<Query> batch) = 0;
};

// Makes equal evaluators, one for each thread. They may outlive it.
using EvaluatorFactory = std::function<std::unique_ptr<Evaluator>()>;

}  // namespace boxilies
