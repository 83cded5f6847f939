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
  Sample sample{.state = state(index),
                .final_margin = margins_[index],
                .actions = policies_.actions_of(index),
                .weights = policies_.numbers_of(index),
                .details = details_[index],
                .visited = visited_.actions_of(index),
                .visited_values = visited_.numbers_of(index)};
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

Value Samples::add(const Game& game, const State& state, Search& search, Move played) {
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
    policies_.add(game.action_of(search.root().moves.moves()[move].move),
                  static_cast<std::uint16_t>(policy[move] / largest * UINT16_MAX));
  }
  for (const Edge& edge : search.root().node.tried_edges()) {
    visited_.add(game.action_of(edge.move), edge.value().outcome);
  }
  const Value value = search.value(policy);
  add_position(game, state, value.outcome, played);
  return value;
}

void Samples::add(const Game& game, const State& state, const Choice& choice) {
  // The learner has no view of it, so all are drawn alike.
  surprises_.push_back(kMostSurprise);
  std::vector<WeighedMove> weighed = choice.weighed;
  if (weighed.empty()) weighed.push_back({distinct_move_like(game, state, choice.move)});
  std::ranges::stable_sort(weighed, std::greater(), &WeighedMove::weight);
  for (int kept = 0; const auto& [move, weight, outcome] : weighed) {
    if (outcome) visited_.add(game.action_of(move), *outcome);
    const auto stored = static_cast<std::uint16_t>(weight * UINT16_MAX);
    if (stored > 0 && kept++ < kMostPolicyMoves) policies_.add(game.action_of(move), stored);
  }
  add_position(game, state, choice.value ? choice.value->outcome : NAN, choice.move);
}

void Samples::add_position(const Game& game, const State& state, float search_value, Move played) {
  policies_.end_sample();
  visited_.end_sample();
  details_.push_back({.search_value = search_value, .action = game.action_of(played)});
  // A set's sample has the stones that were dealt.
  State stored = state;
  if (game_bytes() > 0) stored.deal = 0;
  extend(states_, std::span(reinterpret_cast<const std::uint8_t*>(&stored), state_bytes_));
  margins_.push_back(0);
  if (game_bytes() > 0) {
    const PackedGame packed(game, state.deal);
    extend(games_, std::span(reinterpret_cast<const std::uint8_t*>(&packed), sizeof packed));
  }
}

void Samples::add(const Samples& other, int index, const Ending& ending,
                  std::optional<Value> target) {
  extend(states_, std::span(other.states_).subspan(index * state_bytes_, state_bytes_));
  policies_.append(other.policies_, index, 1);
  visited_.append(other.visited_, index, 1);
  details_.push_back({ending.episode, ending.owned, other.details_[index].search_value,
                      other.details_[index].action});
  surprises_.push_back(other.surprises_[index]);
  margins_.push_back(static_cast<std::int8_t>(ending.margin));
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
  policies_.append(other.policies_, first, count);
  visited_.append(other.visited_, first, count);
  extend(details_, rows(other.details_, 1));
  extend(games_, rows(other.games_, game_bytes()));
  extend(states_, rows(other.states_, state_bytes_));
  extend(margins_, rows(other.margins_, 1));
  extend(surprises_, rows(other.surprises_, 1));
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
  file.add(prefix + "policy_starts", policies_.starts);
  file.add(prefix + "actions", policies_.actions);
  file.add(prefix + "weights", policies_.numbers);
  file.add(prefix + "visited_starts", visited_.starts);
  file.add(prefix + "visited", visited_.actions);
  file.add(prefix + "visited_values", visited_.numbers);
  file.tensors[prefix + "details"] = {
      "U8",
      {size(), sizeof(SampleDetails)},
      {reinterpret_cast<const char*>(details_.data()), details_.size() * sizeof(SampleDetails)}};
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
  samples.policies_ = {file.values<std::uint32_t>(prefix + "policy_starts"),
                       file.values<std::uint16_t>(prefix + "actions"),
                       file.values<std::uint16_t>(prefix + "weights")};
  samples.details_.resize(samples.size());
  samples.visited_.starts.resize(samples.size() + 1);
  bool is_whole = true;
  if (file.tensors.contains(prefix + "details")) {
    samples.visited_ = {file.values<std::uint32_t>(prefix + "visited_starts"),
                        file.values<std::uint16_t>(prefix + "visited"),
                        file.values<float>(prefix + "visited_values")};
    const auto bytes = file.values<std::uint8_t>(prefix + "details");
    is_whole = bytes.size() == samples.details_.size() * sizeof(SampleDetails);
    if (is_whole) {
      std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(samples.details_.data()));
    }
  }
  if (!is_whole || !samples.is_sound()) {
    throw InputError("its samples are not positions of this game");
  }
  return samples;
}

bool Samples::is_sound() const {
  const std::size_t samples = margins_.size();
  bool sound = states_.size() == samples * state_bytes_ && surprises_.size() == samples &&
               policies_.is_sound(samples) && visited_.is_sound(samples) &&
               std::ranges::count(policies_.numbers, 0) == 0 &&
               games_.size() == samples * game_bytes() &&
               std::ranges::all_of(targets_, [](float target) { return std::isfinite(target); }) &&
               (targets_.empty() || targets_.size() == 2 * samples);
  for (int index = 0; sound && index < size(); ++index) {
    const Sample sample = (*this)[index];
    const Game& played = *sample.game;
    const auto is_move = [&](int action) {
      return action >= 0 && action < played.action_count() &&
             is_legal(played, sample.state, played.move_of(action));
    };
    sound = is_consistent(played, sample.state) && !sample.actions.empty() &&
            std::ranges::all_of(sample.actions, is_move) &&
            std::ranges::all_of(sample.visited, is_move) &&
            (sample.details.is_known() ? is_move(sample.details.action) &&
                                             (sample.details.owned & ~played.open_cells()) == 0
                                       : sample.details == SampleDetails());
  }
  return sound;
}

}  // namespace boxilies
