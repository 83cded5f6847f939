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

void ArrayEvaluator::encode(int part, std::span<const Query> queries) {
  parts_[part].states.clear();
  for (const Query& query : queries) parts_[part].states.push_back(query.state);
}

// Rows have one size, so each is written straight into its place.
void ArrayEvaluator::pack(const ForEachTask& for_each) {
  std::size_t rows = 0;
  for (Part& part : parts_) part.first = std::exchange(rows, rows + part.states.size());
  const std::size_t entries = ObservationLayout(game_).size;
  const std::size_t actions = game_.action_count();
  observed_.size = static_cast<int>(rows);
  observed_.observations.resize(rows * entries);
  observed_.masks.resize(rows * actions);
  for_each(static_cast<int>(parts_.size()), [&](int part, int /*thread*/) {
    for (std::size_t row = parts_[part].first; const State* const state : parts_[part].states) {
      write_observation(game_, *state,
                        std::span(observed_.observations).subspan(row * entries, entries));
      write_action_mask(game_, *state,
                        std::span(observed_.masks).subspan(row++ * actions, actions));
    }
  });
}

// The model sees all of a position, covered sides too.
std::uint64_t ArrayEvaluator::cache_key(const Query& query) const {
  return exact_key(game_, *query.state);
}

void ArrayEvaluator::decode(int part, std::span<Query> queries) {
  const auto [logits, values, margins] = answers_;
  for (std::size_t next = parts_[part].first; Query& query : queries) {
    const std::size_t row = next++;
    const std::span own = logits.subspan(row * game_.action_count());
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      query.logits[i] = finite(own[game_.action_of(query.moves[i].move)]);
    }
    query.value = {outcome(values[row]), finite(margins[row])};
  }
}

}  // namespace boxilies
