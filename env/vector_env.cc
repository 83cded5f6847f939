#include "env/vector_env.h"

#include <string>
#include <utility>

#include "env/observation.h"
#include "env/rules.h"

namespace boxilies {

VectorEnv::VectorEnv(Game game, int size) : game_(std::move(game)), states_(size) {}

void VectorEnv::reset(std::span<const std::uint64_t> seeds, const Buffers& out) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    Random random(seeds[i]);
    states_[i] = game_.start(random);
    write(i, out);
  }
}

void VectorEnv::step(std::span<const std::int32_t> actions, const Buffers& out) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (actions[i] < 0 || actions[i] >= game_.action_count() ||
        !is_legal(game_, states_[i], game_.move_of(actions[i]))) {
      throw InputError("game " + std::to_string(i) + ": the action is not legal");
    }
  }
  for (std::size_t i = 0; i < states_.size(); ++i) {
    play(game_, states_[i], game_.move_of(actions[i]));
    write(i, out);
  }
}

void VectorEnv::write(std::size_t index, const Buffers& out) const {
  const State& state = states_[index];
  const std::size_t width = ObservationLayout(game_).size;
  const std::size_t actions = game_.action_count();
  if (!out.observations.empty()) {
    write_observation(game_, state, out.observations.subspan(index * width, width));
  }
  if (!out.masks.empty())
    write_action_mask(game_, state, out.masks.subspan(index * actions, actions));
  if (!out.rewards.empty()) {
    out.rewards[index] = state.is_over() ? static_cast<float>(-sign(margin(game_, state))) : 0;
  }
  if (!out.terminated.empty()) out.terminated[index] = state.is_over() ? 1 : 0;
}

}  // namespace boxilies
