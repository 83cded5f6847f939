#include "train/custom/array_evaluator.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "env/vector/observation.h"

namespace boxilies {
namespace {

template <typename Entry>
std::span<Entry> new_row(std::vector<Entry>& rows, std::size_t width) {
  rows.resize(rows.size() + width);
  return std::span(rows).last(width);
}

std::string number_text(float number) {
  return std::isnan(number) ? "NaN" : fmt::format("{}", number);
}

float finite(float number) {
  if (std::isfinite(number)) return number;
  throw InputError("the model's margins and logits of legal actions must be finite, but one is " +
                   number_text(number));
}

float outcome(float number) {
  constexpr float kRounding = 1e-3F;
  if (std::abs(number) <= 1 + kRounding) return number;
  throw InputError("the model's values must be from -1 to 1, but one is " + number_text(number));
}

}  // namespace

void Observed::clear() {
  size = 0;
  observations.clear();
  masks.clear();
}

void Observed::add(const Game& game, const State& state) {
  ++size;
  write_observation(game, state, new_row(observations, ObservationLayout(game).size));
  write_action_mask(game, state, new_row(masks, game.action_count()));
}

ArrayEvaluator::ArrayEvaluator(Game game) : game_(std::move(game)) {}

void ArrayEvaluator::evaluate(std::span<Query> batch) {
  if (batch.empty()) return;
  observed_.clear();
  for (const Query& query : batch) observed_.add(game_, *query.state);
  const auto [logits, values, margins] = infer(observed_);
  for (std::size_t row = 0; row < batch.size(); ++row) {
    Query& query = batch[row];
    const std::span own = logits.subspan(row * game_.action_count());
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      query.logits[i] = finite(own[game_.action_of(query.moves[i].move)]);
    }
    query.value = {outcome(values[row]), finite(margins[row])};
  }
}

}  // namespace boxilies
