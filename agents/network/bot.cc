#include "agents/network/bot.h"

#include "agents/network/mlp/kernel.h"
#include "agents/search/search_player.h"

namespace boxilies {

PlayerFactory bot_player(const Weights& weights, const Game& game, int simulations, RowOps ops) {
  return [kernel = Kernel(weights, game, ops), game, simulations, ops] {
    return std::make_unique<SearchPlayer>(game, kernel.evaluator(), playing_settings(simulations),
                                          ops.logits);
  };
}

}  // namespace boxilies
