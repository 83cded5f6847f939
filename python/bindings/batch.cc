#include <fmt/format.h>

#include "env/system/memory.h"
#include "env/vector/observation.h"
#include "python/bindings/model.h"
#include "train/run/checkpoint_series.h"

namespace boxilies::python {
namespace {

// (arrays, states) of the newest so many samples of a run.
py::tuple load_replay(const std::string& run, std::optional<int> newest) {
  const CheckpointSeries::Newest found = without_gil(
      [&] { return CheckpointSeries(run).load_newest([](const RunState&) { return true; }); });
  if (!found.state) throw InputError("this is no run folder with a whole checkpoint", {run});
  for (const auto& [path, cause] : found.damaged) {
    call(helper("_arguments", "log_notice"),
         py::bytes(fmt::format("{} is skipped: {}", path.string(), cause)));
  }
  const Replay& replay = found.state->replay;
  const int size = std::min(replay.size(), newest.value_or(INT_MAX));
  return batch_and_states(found.state->config.games, size,
                          [&](int index) { return replay[replay.size() - size + index]; });
}

}  // namespace

py::dict arrays_of(const ArrayBatch& batch, const Frame& frame) {
  py::dict arrays;
  const auto add = [&]<typename Stored>(const char* name, const std::vector<Stored>& values,
                                        int width = 0) {
    std::vector<std::int64_t> shape = {batch.size};
    if (width > 0) shape.push_back(width);
    // A mask is a byte in C++.
    arrays[name] = array_of<std::conditional_t<std::is_same_v<Stored, std::uint8_t>, bool, Stored>>(
        values, shape);
  };
  add("observations", batch.observations, ObservationLayout(frame).size);
  add("masks", batch.masks, frame.action_count());
  add("policy", batch.policies, frame.action_count());
  add("value_target", batch.value_targets);
  add("margin_target", batch.margin_targets);
  if (!batch.has_details()) return arrays;
  add("value", batch.values);
  add("margin", batch.margins);
  add("action", batch.actions);
  add("search_value", batch.search_values);
  add("action_values", batch.action_values, frame.action_count());
  add("ownership", batch.ownership, frame.cells());
  add("ply", batch.plies);
  add("episode", batch.episodes);
  return arrays;
}

py::tuple batch_and_states(const Games& games, int size,
                           const std::function<Sample(int)>& sample_at) {
  // They are there twice for a while.
  check_room(2 * size * ArrayBatch::bytes_of_row(games.frame()), fmt::format("{} samples", size));
  ArrayBatch batch(games.frame(), true, false);
  std::vector<Position> states;
  for (int index = 0; index < size; ++index) {
    const Sample sample = sample_at(index);
    batch.add(sample);
    std::shared_ptr<const Game> game = games.is_one() ? games[0] : sample.game;
    if (!states.empty() && states.back().game->key() == game->key()) game = states.back().game;
    states.emplace_back(Line{.state = sample.state}, game);
  }
  return py::make_tuple(arrays_of(batch, games.frame()), states);
}

void bind_batch(py::module_& module) { module.def("load_replay", load_replay); }

}  // namespace boxilies::python
