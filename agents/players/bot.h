#pragma once

#include <memory>

#include "agents/network/architecture.h"
#include "agents/player.h"
#include "agents/search/search.h"

namespace boxilies {

// Plays the move that a search over an evaluator chooses.
class SearchPlayer final : public Player {
 public:
  SearchPlayer(const Game& game, std::unique_ptr<Evaluator> evaluator,
               const SearchSettings& settings, LogitOps ops = simd_logit_ops());

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override;
  bool is_deterministic() const override { return !explores_; }

 private:
  std::unique_ptr<Evaluator> evaluator_;
  SearchBatch batch_;
  std::size_t batch_size_;
  bool explores_;
};

// The network with a search on top; with 0 simulations, its likeliest move. A bot's move depends on
// the position alone. Throws InputError if it can't play `game`.
PlayerFactory bot_player(const Weights& weights, const Game& game, int simulations,
                         Arithmetic arithmetic = Arithmetic::kFloat);

}  // namespace boxilies
