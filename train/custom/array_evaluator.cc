#include "train/custom/array_evaluator.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "env/vector/observation.h"

namespace boxilies {
namespace {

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

void ArrayEvaluator::encode(int part, std::span<const Query> queries) {
  for (const Query& query : queries) {
    if (!games_.frame().holds(Frame::of(game_of(query)))) {
      throw InputError("a game doesn't fit the model's frame of " + games_.frame().text());
    }
  }
  parts_[part].queries = queries;
}

// Rows have one size, so each is written straight into its place.
void ArrayEvaluator::pack(const ForEachTask& for_each) {
  std::size_t rows = 0;
  for (Part& part : parts_) part.first = std::exchange(rows, rows + part.queries.size());
  const Frame& frame = games_.frame();
  const std::size_t entries = ObservationLayout(frame).size;
  const std::size_t actions = frame.action_count();
  observed_.size = static_cast<int>(rows);
  observed_.observations.resize(rows * entries);
  observed_.masks.resize(rows * actions);
  for_each(static_cast<int>(parts_.size()), [&](int part, int /*thread*/) {
    for (std::size_t row = parts_[part].first; const Query& query : parts_[part].queries) {
      write_observation(frame, game_of(query), *query.state,
                        std::span(observed_.observations).subspan(row * entries, entries));
      write_action_mask(frame, game_of(query), *query.state,
                        std::span(observed_.masks).subspan(row++ * actions, actions));
    }
  });
}

// The model sees all of a position, covered sides too.
std::uint64_t ArrayEvaluator::cache_key(const Query& query) const {
  return exact_key(game_of(query), *query.state);
}

void ArrayEvaluator::decode(int part, std::span<Query> queries) {
  const auto [logits, values, margins] = answers_;
  const Frame frame = games_.frame();
  for (std::size_t next = parts_[part].first; Query& query : queries) {
    const std::size_t row = next++;
    const std::span own = logits.subspan(row * frame.action_count());
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      query.logits[i] = finite(own[frame.action_of(game_of(query), query.moves[i].move)]);
    }
    query.value = {outcome(values[row]), finite(margins[row])};
  }
}

}  // namespace boxilies
