#include "train/samples.h"

#include <algorithm>
#include <cstring>

#include "env/rules.h"

namespace boxilies {

Sample Samples::operator[](int index) const {
  const std::size_t first = policy_starts_[index];
  const std::size_t moves = policy_starts_[index + 1] - first;
  Sample sample{.final_margin = margins_[index],
                .actions = std::span(actions_).subspan(first, moves),
                .weights = std::span(weights_).subspan(first, moves)};
  std::memcpy(static_cast<void*>(&sample.state), &states_[index * state_bytes_], state_bytes_);
  return sample;
}

void Samples::add(const Game& game, const State& state, const Search& search) {
  std::vector<MoveReport> policy = search.report();
  surprises_.push_back(
      static_cast<std::uint8_t>(std::min(1.0F, search.surprise(policy)) * kMostSurprise));

  constexpr float kNegligible = 0.002F;
  const float largest = std::ranges::max(policy, {}, &MoveReport::probability).probability;
  std::erase_if(policy,
                [&](const MoveReport& move) { return move.probability < kNegligible * largest; });
  if (policy.size() > kMostPolicyMoves) {
    std::ranges::stable_sort(policy, std::greater(), &MoveReport::probability);
    policy.resize(kMostPolicyMoves);
  }
  for (const MoveReport& move : policy) {
    actions_.push_back(static_cast<std::uint16_t>(game.action_of(move.move)));
    weights_.push_back(static_cast<std::uint16_t>(move.probability / largest * UINT16_MAX));
  }
  policy_starts_.push_back(static_cast<std::uint32_t>(actions_.size()));
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(&state);
  states_.insert(states_.end(), bytes, bytes + state_bytes_);
  margins_.push_back(0);
}

void Samples::append(const Samples& other) {
  const auto extend = [](auto& values, const auto& more) {
    values.insert(values.end(), more.begin(), more.end());
  };
  for (const std::uint32_t start : std::span(other.policy_starts_).subspan(1)) {
    policy_starts_.push_back(start + static_cast<std::uint32_t>(actions_.size()));
  }
  extend(states_, other.states_);
  extend(margins_, other.margins_);
  extend(surprises_, other.surprises_);
  extend(actions_, other.actions_);
  extend(weights_, other.weights_);
}

void Samples::add_to(TensorFile& file, const std::string& prefix) const {
  file.add(prefix + "states", states_, {size(), static_cast<std::int64_t>(state_bytes_)});
  file.add(prefix + "margins", margins_);
  file.add(prefix + "surprises", surprises_);
  file.add(prefix + "policy_starts", policy_starts_);
  file.add(prefix + "actions", actions_);
  file.add(prefix + "weights", weights_);
}

Samples Samples::read(const TensorFile& file, const std::string& prefix, const Game& game) {
  Samples samples(game);
  samples.states_ = file.values<std::uint8_t>(prefix + "states");
  samples.margins_ = file.values<std::int8_t>(prefix + "margins");
  samples.surprises_ = file.values<std::uint8_t>(prefix + "surprises");
  samples.policy_starts_ = file.values<std::uint32_t>(prefix + "policy_starts");
  samples.actions_ = file.values<std::uint16_t>(prefix + "actions");
  samples.weights_ = file.values<std::uint16_t>(prefix + "weights");

  const std::size_t size = samples.margins_.size();
  const std::vector<std::uint32_t>& starts = samples.policy_starts_;
  bool sound = samples.states_.size() == size * samples.state_bytes_ && starts.size() == size + 1 &&
               samples.surprises_.size() == size && starts.front() == 0 &&
               starts.back() == samples.actions_.size() &&
               std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
               samples.weights_.size() == samples.actions_.size() &&
               std::ranges::count(samples.weights_, 0) == 0;
  for (int index = 0; sound && index < samples.size(); ++index) {
    const Sample sample = samples[index];
    sound =
        is_consistent(game, sample.state) && std::ranges::all_of(sample.actions, [&](int action) {
          return action < game.action_count() && is_legal(game, sample.state, game.move_of(action));
        });
  }
  if (!sound) throw InputError("its samples are not positions of this game");
  return samples;
}

}  // namespace boxilies
