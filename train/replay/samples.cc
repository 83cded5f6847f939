#include "train/replay/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "env/game/rules.h"

namespace boxilies {
namespace {

template <typename Values, typename More>
void extend(Values& values, const More& more) {
  values.insert(values.end(), more.begin(), more.end());
}

}  // namespace

Sample Samples::operator[](int index) const {
  const std::size_t first = policy_starts_[index];
  const std::size_t moves = policy_starts_[index + 1] - first;
  Sample sample{.state = state(index),
                .final_margin = margins_[index],
                .actions = std::span(actions_).subspan(first, moves),
                .weights = std::span(weights_).subspan(first, moves)};
  sample.target = targets_.empty()
                      ? Value::exact(sample.final_margin)
                      : Value{targets_[std::size_t{2} * index], targets_[2 * index + 1]};
  if (game_bytes() == 0) {
    // It owns nothing, so threads that draw samples share no counter.
    sample.game = {std::shared_ptr<const Game>(), &set_.home()};
  } else {
    PackedGame packed;
    std::memcpy(static_cast<void*>(&packed), &games_[index * sizeof packed], sizeof packed);
    sample.game = std::make_shared<const Game>(packed.unpack());
  }
  return sample;
}

State Samples::state(int index) const {
  State state;
  std::memcpy(static_cast<void*>(&state), &states_[index * state_bytes_], state_bytes_);
  return state;
}

Value Samples::add(const Game& game, const State& state, Search& search) {
  const std::span<const float> policy = search.policy();
  surprises_.push_back(
      static_cast<std::uint8_t>(std::min(1.0F, search.surprise(policy)) * kMostSurprise));

  constexpr float kNegligible = 0.002F;
  const float largest = std::ranges::max(policy);
  std::array<std::uint16_t, std::size_t{kMaxHand} * kSides * kMaxCells> kept;
  int size = 0;
  for (std::size_t move = 0; move < policy.size(); ++move) {
    kept[size] = static_cast<std::uint16_t>(move);
    size += static_cast<int>(policy[move] >= kNegligible * largest);
  }
  if (size > kMostPolicyMoves) {
    std::nth_element(kept.begin(), kept.begin() + kMostPolicyMoves, kept.begin() + size,
                     [&](int one, int other) { return policy[one] > policy[other]; });
    size = kMostPolicyMoves;
  }
  for (const int move : std::span(kept).first(size)) {
    actions_.push_back(
        static_cast<std::uint16_t>(game.action_of(search.root().moves.moves()[move].move)));
    weights_.push_back(static_cast<std::uint16_t>(policy[move] / largest * UINT16_MAX));
  }
  policy_starts_.push_back(static_cast<std::uint32_t>(actions_.size()));
  // A set's sample has the stones that were dealt.
  State stored = state;
  if (game_bytes() > 0) stored.deal = 0;
  extend(states_, std::span(reinterpret_cast<const std::uint8_t*>(&stored), state_bytes_));
  margins_.push_back(0);
  if (game_bytes() > 0) {
    const PackedGame packed(game, state.deal);
    extend(games_, std::span(reinterpret_cast<const std::uint8_t*>(&packed), sizeof packed));
  }
  return search.value(policy);
}

void Samples::add(const Samples& other, int index, int final_margin, std::optional<Value> target) {
  const std::size_t first = other.policy_starts_[index];
  const std::size_t moves = other.policy_starts_[index + 1] - first;
  extend(states_, std::span(other.states_).subspan(index * state_bytes_, state_bytes_));
  extend(actions_, std::span(other.actions_).subspan(first, moves));
  extend(weights_, std::span(other.weights_).subspan(first, moves));
  policy_starts_.push_back(static_cast<std::uint32_t>(actions_.size()));
  surprises_.push_back(other.surprises_[index]);
  margins_.push_back(static_cast<std::int8_t>(final_margin));
  if (target) extend(targets_, std::array{target->outcome, target->margin});
  extend(games_, std::span(other.games_).subspan(index * game_bytes(), game_bytes()));
}

void Samples::append(const Samples& other, int first, int count) {
  // td_lambda may change when a run is resumed.
  if (!targets_.empty() || !other.targets_.empty()) {
    if (targets_.empty()) append_targets(0, size(), targets_);
    other.append_targets(first, count, targets_);
  }
  const auto rows = [&](const auto& values, std::size_t each) {
    return std::span(values).subspan(first * each, count * each);
  };
  const std::uint32_t first_move = other.policy_starts_[first];
  const std::uint32_t moves = other.policy_starts_[first + count] - first_move;
  for (const std::uint32_t start : std::span(other.policy_starts_).subspan(first + 1, count)) {
    policy_starts_.push_back(start - first_move + static_cast<std::uint32_t>(actions_.size()));
  }
  extend(games_, rows(other.games_, game_bytes()));
  extend(states_, rows(other.states_, state_bytes_));
  extend(margins_, rows(other.margins_, 1));
  extend(surprises_, rows(other.surprises_, 1));
  extend(actions_, std::span(other.actions_).subspan(first_move, moves));
  extend(weights_, std::span(other.weights_).subspan(first_move, moves));
}

Samples Samples::with_room_for(int count) const {
  Samples none(set_);
  none.states_.reserve(count * state_bytes_);
  none.games_.reserve(count * game_bytes());
  return none;
}

void Samples::append_targets(std::size_t first, std::size_t count, std::vector<float>& out) const {
  if (!targets_.empty()) {
    extend(out, std::span(targets_).subspan(2 * first, 2 * count));
    return;
  }
  for (const int margin : std::span(margins_).subspan(first, count)) {
    extend(out, std::array{Value::exact(margin).outcome, Value::exact(margin).margin});
  }
}

void Samples::add_to(TensorFile& file, const std::string& prefix) const {
  file.add(prefix + "states", states_, {size(), static_cast<std::int64_t>(state_bytes_)});
  file.add(prefix + "margins", margins_);
  file.add(prefix + "surprises", surprises_);
  file.add(prefix + "policy_starts", policy_starts_);
  file.add(prefix + "actions", actions_);
  file.add(prefix + "weights", weights_);
  if (!targets_.empty()) file.add(prefix + "targets", targets_, {size(), 2});
  if (game_bytes() > 0) file.add(prefix + "games", games_, {size(), sizeof(PackedGame)});
}

Samples Samples::read(const TensorFile& file, const std::string& prefix, const Games& games) {
  Samples samples(games);
  if (file.tensors.contains(prefix + "games")) {
    samples.games_ = file.values<std::uint8_t>(prefix + "games");
  }
  if (file.tensors.contains(prefix + "targets")) {
    samples.targets_ = file.values<float>(prefix + "targets");
  }
  samples.states_ = file.values<std::uint8_t>(prefix + "states");
  samples.margins_ = file.values<std::int8_t>(prefix + "margins");
  samples.surprises_ = file.values<std::uint8_t>(prefix + "surprises");
  samples.policy_starts_ = file.values<std::uint32_t>(prefix + "policy_starts");
  samples.actions_ = file.values<std::uint16_t>(prefix + "actions");
  samples.weights_ = file.values<std::uint16_t>(prefix + "weights");

  const std::size_t size = samples.margins_.size();
  const std::vector<std::uint32_t>& starts = samples.policy_starts_;
  bool sound =
      samples.states_.size() == size * samples.state_bytes_ && starts.size() == size + 1 &&
      samples.surprises_.size() == size && starts.front() == 0 &&
      starts.back() == samples.actions_.size() &&
      std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
      samples.weights_.size() == samples.actions_.size() &&
      std::ranges::count(samples.weights_, 0) == 0 &&
      samples.games_.size() == size * samples.game_bytes() &&
      std::ranges::all_of(samples.targets_, [](float target) { return std::isfinite(target); }) &&
      (samples.targets_.empty() || samples.targets_.size() == 2 * size);
  for (int index = 0; sound && index < samples.size(); ++index) {
    const Sample sample = samples[index];
    const Game& played = *sample.game;
    sound =
        is_consistent(played, sample.state) && std::ranges::all_of(sample.actions, [&](int action) {
          return action < played.action_count() &&
                 is_legal(played, sample.state, played.move_of(action));
        });
  }
  if (!sound) throw InputError("its samples are not positions of this game");
  return samples;
}

}  // namespace boxilies
