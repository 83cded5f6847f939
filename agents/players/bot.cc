#include "agents/players/bot.h"

#include <algorithm>
#include <utility>

#include "agents/network/architecture.h"

namespace boxilies {
namespace {

// Searches run side by side only while their trees together stay this small.
constexpr int kNodesInBatch = 1 << 13;
constexpr int kMostSearchesInBatch = 256;

}  // namespace

SearchPlayer::SearchPlayer(const Game& game, std::unique_ptr<Evaluator> evaluator,
                           const SearchSettings& settings, LogitOps ops)
    : evaluator_(std::move(evaluator)),
      batch_(game, settings, ops),
      batch_size_(std::clamp(kNodesInBatch / (settings.simulations + 1), 1, kMostSearchesInBatch)),
      explores_(settings.explores) {}

std::vector<Choice> SearchPlayer::choose(std::span<const Line> lines,
                                         std::span<const std::uint64_t> seeds) {
  const std::vector<State> states = states_of(lines);
  std::vector<Choice> choices;
  choices.reserve(states.size());
  for (std::size_t first = 0; first < states.size(); first += batch_size_) {
    const std::size_t size = std::min(batch_size_, states.size() - first);
    for (Search& search : batch_.run(std::span(states).subspan(first, size),
                                     seeds.subspan(first, size), *evaluator_)) {
      choices.push_back(search.choice());
    }
  }
  return choices;
}

PlayerFactory bot_player(const Weights& weights, const Game& game, int simulations,
                         Arithmetic arithmetic) {
  const LogitOps ops = arithmetic == Arithmetic::kPlainFloat ? plain_logit_ops() : simd_logit_ops();
  return [network = evaluators_of(weights, game, arithmetic), game, simulations, ops] {
    return std::make_unique<SearchPlayer>(game, network(), playing_settings(simulations), ops);
  };
}

}  // namespace boxilies
