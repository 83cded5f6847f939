#include "agents/export/export.h"
#include "agents/network/bot_file.h"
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

py::dict arrays_of(const Weights& weights) {
  py::dict converted;
  for (const auto& [name, array] : weights.arrays) {
    converted[name.c_str()] = py::array_t<float>(array.shape, array.values.data());
  }
  return converted;
}

void export_weights(const Weights& weights, const Game& game, int format, const std::string& path) {
  export_bot({weights, game.spec()}, static_cast<ExportFormat>(format), path);
}

}  // namespace

void bind_network(py::module_& module) {
  py::class_<Weights>(module, "Weights")
      .def_static("load", [](const std::string& path) { return load_bot(path); })
      .def_static("from_bytes",
                  [](const std::string& bytes) { return read_weights(parse_tensor_file(bytes)); })
      .def("to_bytes",
           [](const Weights& self) { return py::bytes(serialize(to_tensor_file(self))); })
      .def("game", [](const Weights& self) { return std::make_shared<Game>(self.game); })
      .def("arrays", arrays_of)
      .def("graph", graph_parts)
      .def("export", export_weights, py::call_guard<py::gil_scoped_release>());
}

}  // namespace boxilies::python
