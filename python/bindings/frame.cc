#include "python/bindings/frame.h"

#include <fmt/format.h>

#include "env/system/memory.h"

namespace boxilies::python {

py::dict observation_layout(const Frame& frame) {
  const ObservationLayout at(frame);
  py::dict parts;
  const auto add = [&](const char* name, int start, int end) {
    if (start < end) parts[name] = py::slice(py::int_(start), py::int_(end), py::none());
  };
  add("arrows", at.arrows, at.mine);
  add("mine", at.mine, at.theirs);
  add("theirs", at.theirs, at.empty);
  add("empty", at.empty, at.my_arrows);
  add("my_arrows", at.my_arrows, at.their_arrows);
  add("their_arrows", at.their_arrows, at.my_hand);
  add("my_hand", at.my_hand, at.their_hand);
  add("their_hand", at.their_hand, at.seat);
  add("seat", at.seat, at.turns);
  add("rules", at.turns, at.size);
  return parts;
}

py::tuple observe(const Frame& frame, std::span<const Line> lines) {
  const std::size_t width = ObservationLayout(frame).size;
  const std::size_t actions = frame.action_count();
  check_room(static_cast<double>(lines.size() * (width + actions)),
             fmt::format("{} observations", lines.size()));
  const auto observations =
      py::array_t<std::int8_t>({std::ssize(lines), static_cast<py::ssize_t>(width)});
  const auto masks = py::array_t<bool>({std::ssize(lines), static_cast<py::ssize_t>(actions)});
  const std::span observation_rows = span_of<std::int8_t>(observations);
  const std::span mask_rows = span_of<std::uint8_t>(masks);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    write_observation(frame, *lines[i].game, lines[i].state,
                      observation_rows.subspan(i * width, width));
    write_action_mask(frame, *lines[i].game, lines[i].state,
                      mask_rows.subspan(i * actions, actions));
  }
  return py::make_tuple(observations, masks);
}

void bind_views(py::module_& module) {
  using Given = const GamesArgument&;
  module.def("observe", [](Given given, const std::vector<Position>& positions) {
    const Games games = games_of(given);
    return observe(games.frame(), unfinished_lines(games, positions));
  });
  module.def("plane_sources", [](Given games) { return plane_sources(games_of(games).frame()); });
  module.def("token_view", [](Given games) {
    const auto [sources, factors, constants] = token_view(games_of(games));
    return std::tuple(sources, factors, constants);
  });
  module.def("neighbours", [](Given games) {
    const Game board = games_of(games).board();
    std::vector<int> cells(static_cast<std::size_t>(board.cells()) * kSides);
    for (int i = 0; i < std::ssize(cells); ++i) {
      const int other = board.neighbour(i / kSides, i % kSides);
      cells[i] = other == kNoCell ? -1 : other;
    }
    return cells;
  });
  module.def("symmetry_sources", [](Given games) {
    std::vector<std::pair<Sources, Sources>> pairs;
    for (const auto& [observation, actions] : array_symmetries(games_of(games))) {
      pairs.emplace_back(observation, actions);
    }
    return pairs;
  });
}

}  // namespace boxilies::python
