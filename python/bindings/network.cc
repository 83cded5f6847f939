#include "agents/export/export.h"
#include "agents/network/bot_file.h"
#include "agents/network/custom.h"
#include "agents/network/graph.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

// (nodes, tables, outputs), for _torch_network.py.
py::tuple graph_parts(const Weights& weights, const Game& game) {
  check_can_play(weights, game);
  const Graph graph = graph_of(weights, game);
  py::list nodes;
  for (const auto& [operation, inputs, sizes, output] : graph.nodes) {
    nodes.append(py::make_tuple(operation, inputs, sizes, output));
  }
  return py::make_tuple(nodes, graph.tables, std::vector{graph.logits, graph.value, graph.margin});
}

// Of the same design, for the same or another game.
Weights with_arrays(const Weights& weights, const Game& game, const py::dict& arrays) {
  Weights changed = {game.spec(), weights.shape, arrays_of(arrays)};
  check_weights(changed);
  return changed;
}

py::dict arrays_for_model(const Weights& weights, const std::string& description) {
  CustomArchitecture(description, {}).check_owns(weights);
  return dict_of(weights.arrays);
}

void export_weights(const Weights& weights, const Game& game, int format, const std::string& path) {
  export_bot({weights, game.spec()}, static_cast<ExportFormat>(format), path);
}

}  // namespace

py::dict dict_of(const Arrays& arrays) {
  py::dict converted;
  for (const auto& [name, array] : arrays) {
    converted[name.c_str()] = array_of<float>(array.values, array.shape);
  }
  return converted;
}

Arrays arrays_of(py::handle dict) {
  Arrays arrays;
  for (const auto& [name, given] : dict.cast<py::dict>()) {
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
      .def("arrays", [](const Weights& self) { return dict_of(self.arrays); })
      .def("with_arrays", with_arrays)
      .def("arrays_for_model", arrays_for_model)
      .def("save", [](const Weights& self, const std::string& path) { save_bot(path, self); })
      .def("graph", graph_parts)
      .def("export", export_weights, py::call_guard<WithoutGil>());
}

}  // namespace boxilies::python
