#include "agents/network/prediction.h"

#include "agents/ops/logit_ops.h"

namespace boxilies {

std::vector<Prediction> predict(const Game& game, Evaluator& evaluator,
                                std::span<const State> states) {
  std::vector<Line> lines;
  lines.reserve(states.size());
  // They don't outlast the game, so they needn't own it.
  for (const State& state : states) {
    lines.push_back({.state = state, .game = {std::shared_ptr<const Game>(), &game}});
  }
  return predict(evaluator, lines);
}

std::vector<Prediction> predict(Evaluator& evaluator, std::span<const Line> lines) {
  std::vector<std::vector<Placement>> moves(lines.size());
  std::vector<std::vector<float>> logits(lines.size());
  std::vector<Query> queries;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Game& game = *lines[i].game;
    const State& state = lines[i].state;
    for (const Move move : legal_moves(game, state)) {
      moves[i].push_back(placement_of(game, state, move));
    }
    logits[i].resize(moves[i].size());
    queries.push_back({&state, moves[i], logits[i], {}, &game});
  }
  evaluator.evaluate(queries);

  std::vector<Prediction> predictions;
  for (const Query& query : queries) {
    const Game& game = *query.game;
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
