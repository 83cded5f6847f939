#include "train/custom/array_learner.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

void write_policy(const Game& game, const Sample& sample, std::span<float> policy) {
  const State& state = sample.state;
  const auto kind_of = [&](int slot) {
    return canonical(game.my_stone(state, slot), game.spec().rotation);
  };
  std::ranges::fill(policy, 0.0F);
  float total = 0;
  for (std::size_t i = 0; i < sample.actions.size(); ++i) {
    const Placement searched = placement_of(game, state, game.move_of(sample.actions[i]));
    const Stone kind = kind_of(searched.move.slot);
    for (const int slot : Members(state.my_hand)) {
      if (kind_of(slot) != kind) continue;
      for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
        const Placement other = placement_of(game, state, {slot, turns, searched.move.cell});
        if (other.captures != searched.captures || other.exposed != searched.exposed) continue;
        total += policy[game.action_of(other.move)] = sample.weights[i];
      }
    }
  }
  for (float& share : policy) share *= 1 / total;
}

template <typename Entry>
void append_image(const std::vector<Entry>& row, const Sources& sources, std::vector<Entry>& rows) {
  rows.resize(rows.size() + sources.size());
  std::ranges::transform(sources, rows.end() - std::ssize(sources),
                         [from = row.data()](std::int32_t source) { return from[source]; });
}

}  // namespace

ArrayLearner::ArrayLearner(Game game)
    : game_(std::move(game)), symmetries_(array_symmetries(game_)) {}

Losses ArrayLearner::take_gradient(int /*shard*/, std::span<const Sample> samples, Random& random,
                                   int /*thread*/) {
  batch_.clear();
  for (auto* const list : {&batch_.policies, &batch_.outcomes, &batch_.margins}) list->clear();
  Observed played;
  std::vector<float> policy(game_.action_count());
  for (const Sample& sample : samples) {
    played.clear();
    played.add(game_, sample.state);
    write_policy(game_, sample, policy);
    const ArraySymmetry& symmetry = symmetries_[random.below(static_cast<int>(symmetries_.size()))];
    append_image(played.observations, symmetry.observation, batch_.observations);
    append_image(played.masks, symmetry.actions, batch_.masks);
    append_image(policy, symmetry.actions, batch_.policies);
    batch_.outcomes.push_back(sample.target.outcome);
    batch_.margins.push_back(sample.target.margin);
    ++batch_.size;
  }
  return differentiate(batch_, random());
}

}  // namespace boxilies
