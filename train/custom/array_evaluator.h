#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/evaluator.h"

namespace boxilies {

// Positions as a user's model takes them: a row of each for every position.
struct Observed {
  int size = 0;
  std::vector<std::int8_t> observations;
  std::vector<std::uint8_t> masks;

  void clear();
  void add(const Game& game, const State& state);
};

// Asks a model that takes and gives arrays. Throws InputError if an answer is no number in its
// range.
class ArrayEvaluator : public Evaluator {
 public:
  explicit ArrayEvaluator(Game game);
  void evaluate(std::span<Query> batch) final;

 protected:
  struct Answers {
    std::span<const float> logits;  // [positions][actions]
    std::span<const float> values;
    std::span<const float> margins;
  };

  const Game& game() const { return game_; }

 private:
  // The result must last until the next call.
  virtual Answers infer(const Observed& positions) = 0;

  Game game_;
  Observed observed_;
};

}  // namespace boxilies
