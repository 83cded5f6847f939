#pragma once

#include <functional>
#include <memory>
#include <span>

#include "agents/value.h"
#include "env/game/placement.h"
#include "env/game/state.h"

namespace boxilies {

// A question about one unfinished position, with room for the answer.
struct Query {
  const State* state = nullptr;
  std::span<const Placement> moves;  // Empty if only the value is wanted.
  std::span<float> logits;           // Out: one for each move. Their softmax is the prior.
  Value value;                       // Out.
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
