#include "agents/network/prediction.h"

#include "agents/ops/logit_ops.h"

namespace boxilies {

std::vector<Prediction> predict(const Game& game, Evaluator& evaluator,
                                std::span<const State> states) {
  std::vector<std::vector<Placement>> moves(states.size());
  std::vector<std::vector<float>> logits(states.size());
  std::vector<Query> queries;
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const Move move : legal_moves(game, states[i])) {
      moves[i].push_back(placement_of(game, states[i], move));
    }
    logits[i].resize(moves[i].size());
    queries.push_back({&states[i], moves[i], logits[i], {}, &game});
  }
  evaluator.evaluate(queries);

  std::vector<Prediction> predictions;
  for (const Query& query : queries) {
    const int size = static_cast<int>(query.logits.size());
    std::vector<float> probabilities(size);
    plain_logit_ops().softmax(query.logits.data(), size, 1, probabilities.data());
    predictions.push_back({std::vector<float>(game.action_count()), query.value});
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      predictions.back().policy[game.action_of(query.moves[i].move)] = probabilities[i];
    }
  }
  return predictions;
}

}  // namespace boxilies
