#include "train/custom/array_batch.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "env/game/symmetry.h"
#include "env/vector/observation.h"

namespace boxilies {
namespace {

// `sources` count from `first`.
template <typename Entry>
void rearrange(std::span<Entry> row, std::span<const std::int32_t> sources, int first = 0) {
  const std::vector<Entry> before(row.begin(), row.end());
  std::ranges::transform(sources, row.begin(),
                         [&](std::int32_t source) { return before[source - first]; });
}

}  // namespace

double ArrayBatch::bytes_of_row(const Frame& frame) {
  return ObservationLayout(frame).size + 9.0 * frame.action_count() + 4.0 * frame.cells();
}

template <typename Entry>
std::span<Entry> ArrayBatch::row(std::vector<Entry>& rows, std::size_t width) const {
  rows.resize(std::max(rows.size(), size * width));
  return std::span(rows).subspan((size - 1) * width, width);
}

void ArrayBatch::add(const Sample& sample) {
  // The frame may have shrunk when a run was resumed.
  if (!frame_.holds(Frame::of(*sample.game))) {
    throw InputError("the replay holds games that don't fit the frame; start a new run with init=");
  }
  ++size;
  write_observation(frame_, *sample.game, sample.state,
                    row(observations, ObservationLayout(frame_).size));
  write_action_mask(frame_, *sample.game, sample.state, row(masks, frame_.action_count()));
  write_policy(sample);
  row(value_targets)[0] = sample.target.outcome;
  row(margin_targets)[0] = sample.target.margin;
  if (has_details_) write_details(sample);
}

void ArrayBatch::write_policy(const Sample& sample) {
  const Game& game = *sample.game;
  const State& state = sample.state;
  const auto kind_of = [&](int slot) {
    return canonical(game.my_stone(state, slot), game.spec().rotation);
  };
  const std::span policy = row(policies, frame_.action_count());
  std::ranges::fill(policy, 0.0F);
  float total = 0;
  for (std::size_t i = 0; i < sample.actions.size(); ++i) {
    const Placement searched = placement_of(game, state, game.move_of(sample.actions[i]));
    if (!spreads_policy_) {
      total += policy[frame_.action_of(game, searched.move)] = sample.weights[i];
      continue;
    }
    const Stone kind = kind_of(searched.move.slot);
    for (const int slot : Members(state.my_hand)) {
      if (kind_of(slot) != kind) continue;
      for (const int turns : Members(game.turns_of(game.my_stone(state, slot)))) {
        const Placement other = placement_of(game, state, {slot, turns, searched.move.cell});
        if (other.captures != searched.captures || other.exposed != searched.exposed) continue;
        total += policy[frame_.action_of(game, other.move)] = sample.weights[i];
      }
    }
  }
  for (float& share : policy) share *= 1 / total;
}

void ArrayBatch::write_details(const Sample& sample) {
  const Game& game = *sample.game;
  const SampleDetails& details = sample.details;
  const auto in_frame = [&](int action) { return frame_.action_of(game, game.move_of(action)); };
  row(values)[0] = Value::exact(sample.final_margin).outcome;
  row(margins)[0] = static_cast<float>(sample.final_margin);
  row(plies)[0] = sample.state.ply;
  row(episodes)[0] = details.episode;
  row(actions)[0] = details.is_known() ? in_frame(details.action) : -1;
  row(search_values)[0] = details.is_known() ? details.search_value : NAN;

  const std::span of_actions = row(action_values, frame_.action_count());
  std::ranges::fill(of_actions, NAN);
  for (std::size_t i = 0; i < sample.visited.size(); ++i) {
    of_actions[in_frame(sample.visited[i])] = sample.visited_values[i];
  }
  const std::span owners = row(ownership, frame_.cells());
  std::ranges::fill(owners, 0.0F);
  for (const int cell : Members(game.open_cells())) {
    const float owner = contains(details.owned, cell) ? 1 : -1;
    owners[frame_.cell_of(game.columns(), cell)] = details.is_known() ? owner : NAN;
  }
}

void ArrayBatch::add_rearranged(const Sample& sample, const ArraySymmetry& symmetry) {
  add(sample);
  const ObservationLayout at(frame_);
  const std::size_t width = frame_.action_count();
  rearrange(row(observations, at.size), symmetry.observation);
  rearrange(row(masks, width), symmetry.actions);
  rearrange(row(policies, width), symmetry.actions);
  if (!has_details_) return;
  rearrange(row(action_values, width), symmetry.actions);
  rearrange(row(ownership, frame_.cells()),
            std::span(symmetry.observation).subspan(at.mine, frame_.cells()), at.mine);
  if (std::int64_t& action = row(actions)[0]; action >= 0) {
    action = std::ranges::find(symmetry.actions, action) - symmetry.actions.begin();
  }
}

void ArrayBatch::add_image(const Sample& sample, Random& random) {
  const Game& game = *sample.game;
  const bool may_lie_across = game.rows() <= frame_.columns && game.columns() <= frame_.rows;
  Symmetry symmetry = {random.below(2) == 1,
                       may_lie_across ? random.below(kSides) : 2 * random.below(2)};
  Sample image = sample;
  image.game = std::make_shared<const Game>(
      PackedGame(game).image(symmetry.mirrors, symmetry.turns).unpack());
  image.state.stones = {};
  for (const int cell : Members(game.open_cells())) {
    symmetry.cell[cell] =
        image_of_cell(cell, game.rows(), game.columns(), symmetry.mirrors, symmetry.turns);
    image.state.stones[symmetry.cell[cell]] = symmetry.stone(sample.state.stones[cell]);
  }
  for (Bits* const cells :
       {&image.state.empty, &image.state.mine, &image.state.theirs, &image.details.owned}) {
    for (const int cell : Members(std::exchange(*cells, 0))) *cells |= bit(symmetry.cell[cell]);
  }
  const auto image_of = [&](int action) {
    const Move move = game.move_of(action);
    const int period =
        count(distinct_turns(game.my_stone(sample.state, move.slot), Rotation::kAny));
    const int turns = (symmetry.mirrors ? kSides - move.turns : move.turns) % period;
    return static_cast<std::uint16_t>(
        image.game->action_of({move.slot, turns, symmetry.cell[move.cell]}));
  };
  std::vector<std::uint16_t> of_policy(sample.actions.size());
  std::vector<std::uint16_t> visited(sample.visited.size());
  std::ranges::transform(sample.actions, of_policy.begin(), image_of);
  std::ranges::transform(sample.visited, visited.begin(), image_of);
  image.actions = of_policy;
  image.visited = visited;
  image.details.action = image_of(sample.details.action);
  add(image);
}

}  // namespace boxilies
