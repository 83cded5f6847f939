#include "agents/io/bot_file.h"
#include "agents/players/any_game.h"
#include "export/export.h"
#include "export/onnx/graph.h"
#include "python/bindings/bindings.h"
#include "train/run/run_folder.h"

namespace boxilies::python {
namespace {

// (nodes, tables, outputs), for _torch_network.py.
py::tuple graph_parts(const Weights& weights, const GamesArgument& given) {
  const Games games = games_of(given);
  if (!games.is_one() && !plays_any_game(weights.shape.architecture)) {
    throw InputError(weights.shape.architecture +
                     " plays only one game, so it is no module over a frame");
  }
  check_can_play_all(weights, games);
  const Graph graph = graph_of(weights, games);
  py::list nodes;
  for (const auto& [operation, inputs, sizes, output] : graph.nodes) {
    nodes.append(py::make_tuple(operation, inputs, sizes, output));
  }
  return py::make_tuple(nodes, graph.tables, std::vector{graph.logits, graph.value, graph.margin});
}

// Of the same design, for the same or another game.
Weights with_arrays(const Weights& weights, const GamesArgument& games, const py::dict& arrays) {
  Weights changed = {games_of(games).home().spec(), weights.shape, arrays_of(arrays)};
  check_weights(changed);
  return changed;
}

// (description, format version, arrays), for _models/weights.py.
py::tuple model_parts(const Weights& weights) {
  const ModelDesign& design = design_of(weights);
  return py::make_tuple(design.description, design.format_version, dict_of(weights.arrays));
}

void save_weights(const Weights& weights, const std::string& path) {
  if (RunFolder::is_file_of_run(path)) {
    throw InputError("this name belongs to a run, so it is kept; choose another", {path});
  }
  save_bot(path, weights);
}

void export_weights(const Weights& weights, const Game& game, int format, const std::string& path) {
  export_bot({weights, game.spec()}, static_cast<ExportFormat>(format), path);
}

}  // namespace

py::dict dict_of(const Arrays& arrays) {
  py::dict converted;
  for (const auto& [name, array] : arrays) {
    if (array.is_raw()) {
      converted[name.c_str()] = py::make_tuple(array.type, array.shape, py::bytes(array.bytes));
    } else {
      converted[name.c_str()] = array_of<float>(array.values, array.shape);
    }
  }
  return converted;
}

Arrays arrays_of(py::handle dict) {
  Arrays arrays;
  for (const auto& [name, given] : dict.cast<py::dict>()) {
    if (py::isinstance<py::tuple>(given)) {
      Array& raw = arrays[name.cast<std::string>()];
      std::tie(raw.type, raw.shape, raw.bytes) =
          given.cast<std::tuple<std::string, std::vector<std::int64_t>, std::string>>();
      continue;
    }
    const auto array = given.cast<py::array_t<float, py::array::c_style>>();
    arrays[name.cast<std::string>()] = {{array.shape(), array.shape() + array.ndim()},
                                        {array.data(), array.data() + array.size()}};
  }
  return arrays;
}

void bind_network(py::module_& module) {
  py::class_<Weights>(module, "Weights")
      .def_static("load", [](const std::string& path) { return load_bot(path); })
      .def_static("from_bytes",
                  [](const std::string& bytes) { return read_weights(parse_tensor_file(bytes)); })
      .def("to_bytes",
           [](const Weights& self) { return py::bytes(serialize(to_tensor_file(self))); })
      .def("game", [](const Weights& self) { return std::make_shared<Game>(self.game); })
      .def("games", [](const Weights& self) { return argument_of(own_games(self)); })
      .def("arrays", [](const Weights& self) { return dict_of(self.arrays); })
      .def("with_arrays", with_arrays)
      .def("model", model_parts)
      .def("save", save_weights, py::call_guard<WithoutGil>())
      .def("graph", graph_parts)
      .def("export", export_weights, py::call_guard<WithoutGil>());
}

}  // namespace boxilies::python
