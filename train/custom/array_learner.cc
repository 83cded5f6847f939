#include "train/custom/array_learner.h"

#include <algorithm>
#include <utility>

#include "env/game/symmetry.h"

namespace boxilies {
namespace {

void write_policy(const Frame& frame, const Sample& sample, std::span<float> policy) {
  const Game& game = *sample.game;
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
        total += policy[frame.action_of(game, other.move)] = sample.weights[i];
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

ArrayLearner::ArrayLearner(Games games)
    : games_(std::move(games)),
      symmetries_(array_symmetries(games_)),
      policy_(games_.frame().action_count()) {}

Losses ArrayLearner::take_gradient(int /*shard*/, std::span<const Sample> samples, Random& random,
                                   int /*thread*/) {
  batch_.clear();
  for (auto* const list : {&batch_.policies, &batch_.outcomes, &batch_.margins}) list->clear();
  for (const Sample& sample : samples) {
    // The frame may have shrunk when the run was resumed.
    if (!games_.frame().holds(Frame::of(*sample.game))) {
      throw InputError(
          "the replay holds games that don't fit the frame; start a new run with init=");
    }
    games_.is_one() ? add_rearranged(sample, random) : add_image(sample, random);
    batch_.outcomes.push_back(sample.target.outcome);
    batch_.margins.push_back(sample.target.margin);
  }
  return differentiate(batch_, random());
}

// Through a symmetry of the one game.
void ArrayLearner::add_rearranged(const Sample& sample, Random& random) {
  played_.clear();
  played_.add(games_.frame(), *sample.game, sample.state);
  write_policy(games_.frame(), sample, policy_);
  const ArraySymmetry& symmetry = symmetries_[random.below(static_cast<int>(symmetries_.size()))];
  append_image(played_.observations, symmetry.observation, batch_.observations);
  append_image(played_.masks, symmetry.actions, batch_.masks);
  append_image(policy_, symmetry.actions, batch_.policies);
  ++batch_.size;
}

// As a position of its game's mirror image or turn, whose board is at the top left again.
void ArrayLearner::add_image(const Sample& sample, Random& random) {
  const Game& game = *sample.game;
  const Frame& frame = games_.frame();
  const bool may_lie_across = game.rows() <= frame.columns && game.columns() <= frame.rows;
  Symmetry symmetry = {random.below(2) == 1,
                       may_lie_across ? random.below(kSides) : 2 * random.below(2)};
  Sample image = sample;
  image.game = std::make_shared<const Game>(
      PackedGame(game).image(symmetry.mirrors, symmetry.turns).unpack());
  State& state = image.state = {.my_hand = sample.state.my_hand,
                                .their_hand = sample.state.their_hand,
                                .ply = sample.state.ply};
  for (const int cell : Members(game.open_cells())) {
    const int to = symmetry.cell[cell] =
        image_of_cell(cell, game.rows(), game.columns(), symmetry.mirrors, symmetry.turns);
    state.stones[to] = symmetry.stone(sample.state.stones[cell]);
    for (Bits State::* const cells : {&State::empty, &State::mine, &State::theirs}) {
      if (contains(sample.state.*cells, cell)) state.*cells |= bit(to);
    }
  }
  std::vector<std::uint16_t> actions;
  for (const int action : sample.actions) {
    const Move move = game.move_of(action);
    const int turns = symmetry.mirrors ? (kSides - move.turns) % kSides : move.turns;
    actions.push_back(image.game->action_of({move.slot, turns, symmetry.cell[move.cell]}));
  }
  image.actions = actions;
  batch_.add(frame, *image.game, state);
  batch_.policies.resize(batch_.policies.size() + frame.action_count());
  write_policy(frame, image, std::span(batch_.policies).last(frame.action_count()));
}

}  // namespace boxilies
