#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agents/search/leaf_batch.h"
#include "env/base/cancel.h"
#include "env/game/line.h"

namespace boxilies {

// Runs many searches side by side on one thread, and evaluates their questions at once. Each search
// ends just as it would alone.
class SearchBatch {
 public:
  SearchBatch(Game game, const SearchSettings& settings, LogitOps ops = simd_logit_ops());
  // Its searches point at its game.
  SearchBatch(const SearchBatch&) = delete;
  SearchBatch& operator=(const SearchBatch&) = delete;

  // One ended search for each unfinished state, valid until the next call.
  std::span<Search> run(std::span<const State> states, std::span<const std::uint64_t> seeds,
                        Evaluator& evaluator, const CancelCheck& check_cancelled = never_cancelled);
  // The same, and a line may be of another game. Then `endgame` must be 0.
  std::span<Search> run(std::span<const Line> lines, std::span<const std::uint64_t> seeds,
                        Evaluator& evaluator, const CancelCheck& check_cancelled = never_cancelled);

 private:
  void start(std::size_t index, const Game& game, const State& state, std::uint64_t seed);
  std::span<Search> finish(std::size_t searches, Evaluator& evaluator,
                           const CancelCheck& check_cancelled);

  Game game_;
  SearchSettings settings_;
  LogitOps ops_;
  std::vector<Search> searches_;
  LeafBatch leaves_;
  std::optional<Solver> solver_;
};

}  // namespace boxilies
