#include "agents/network/bot.h"

#include "agents/network/architecture.h"
#include "agents/search/search_player.h"

namespace boxilies {

PlayerFactory bot_player(const Weights& weights, const Game& game, int simulations,
                         Arithmetic arithmetic) {
  const LogitOps ops = arithmetic == Arithmetic::kPlainFloat ? plain_logit_ops() : simd_logit_ops();
  return [network = evaluators_of(weights, game, arithmetic), game, simulations, ops] {
    return std::make_unique<SearchPlayer>(game, network(), playing_settings(simulations), ops);
  };
}

}  // namespace boxilies
