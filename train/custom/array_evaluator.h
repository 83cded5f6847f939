#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "env/game/sets/games.h"
#include "train/batch_evaluator.h"

namespace boxilies {

// Positions as a user's model takes them: a row of each for every position.
struct Observed {
  int size = 0;
  std::vector<std::int8_t> observations;
  std::vector<std::uint8_t> masks;
};

// Asks a model that takes and gives arrays. Throws InputError if an answer is no number in its
// range.
class ArrayEvaluator : public BatchEvaluator {
 public:
  explicit ArrayEvaluator(Games games) : games_(std::move(games)) {}

  void set_parts(int parts) final { parts_.resize(parts); }
  void encode(int part, std::span<const Query> queries) final;
  void pack(const ForEachTask& for_each) final;
  void run() final { answers_ = infer(observed_); }
  void decode(int part, std::span<Query> queries) final;
  std::uint64_t cache_key(const Query& query) const final;

 protected:
  struct Answers {
    std::span<const float> logits;  // [positions][actions]
    std::span<const float> values;
    std::span<const float> margins;
  };

 private:
  // The result must last until the next call.
  virtual Answers infer(const Observed& positions) = 0;

  struct Part {
    std::span<const Query> queries;
    std::size_t first = 0;  // Its row in the batch.
  };

  const Game& game_of(const Query& query) const {
    return query.game != nullptr ? *query.game : games_.home();
  }

  Games games_;
  std::vector<Part> parts_;
  Observed observed_;
  Answers answers_;
};

}  // namespace boxilies
