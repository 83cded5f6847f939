#include "agents/players/bot.h"

#include <algorithm>

namespace boxilies {
namespace {

// Searches run side by side only while their trees together stay this small.
constexpr int kNodesInBatch = 1 << 13;
constexpr int kMostSearchesInBatch = 256;

class SearchPlayer final : public Player {
 public:
  SearchPlayer(const Game& game, const EvaluatorFactory& evaluators, const SearchSettings& settings,
               LogitOps ops)
      : evaluator_(evaluators()), batch_(game, settings, ops), settings_(settings) {}
  bool is_deterministic() const override { return !settings_.explores; }

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    const std::size_t most =
        std::clamp(kNodesInBatch / (settings_.simulations + 1), 1, kMostSearchesInBatch);
    std::vector<Choice> choices;
    for (std::size_t first = 0; first < lines.size(); first += most) {
      const std::size_t size = std::min(most, lines.size() - first);
      for (Search& search : batch_.run(states_of(lines.subspan(first, size)),
                                       seeds.subspan(first, size), *evaluator_)) {
        choices.push_back(search.choice());
      }
    }
    return choices;
  }

 private:
  std::unique_ptr<Evaluator> evaluator_;
  SearchBatch batch_;
  SearchSettings settings_;
};

}  // namespace

PlayerFactory search_player(const Game& game, const EvaluatorFactory& evaluators,
                            const SearchSettings& settings, LogitOps ops) {
  return factory_of<SearchPlayer>(game, evaluators, settings, ops);
}

PlayerFactory bot_player(const Weights& weights, const Game& game, int simulations,
                         Arithmetic arithmetic) {
  return search_player(
      game, evaluators_of(weights, game, arithmetic), playing_settings(simulations),
      arithmetic == Arithmetic::kPlainFloat ? plain_logit_ops() : simd_logit_ops());
}

}  // namespace boxilies
