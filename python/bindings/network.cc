#include "agents/export/export.h"
#include "agents/network/bot.h"
#include "agents/network/bot_file.h"
#include "agents/network/mlp/encoding.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

using Tables = std::map<std::string, std::vector<int>>;

// Where a cell has no such side, its neighbour is one past the last cell.
void add_side_tables(const Game& game, const Encoding& encoding, int cell, int side, Tables& out) {
  const bool linked = contains(game.open_cells(), cell) && game.neighbour(cell, side) != kNoCell;
  out["neighbours"].push_back(linked ? game.neighbour(cell, side) : game.cells());
  out["capture_outputs"].push_back(encoding.capture_output(cell, side));
  for (int arrows = 0; arrows <= encoding.most_arrows(); ++arrows) {
    out["exposed_outputs"].push_back(encoding.exposed_output(cell, side, arrows));
    for (int owner = 0; owner < 2; ++owner) {
      out["facing_features"].push_back(linked ? encoding.facing_feature(cell, side, owner, arrows)
                                              : 0);
    }
  }
}

// Encoding as flat tables, which _torch_network.py gives their shapes.
Tables encoding_tables(const Weights& weights) {
  const Game game(weights.game);
  const Encoding encoding(game);
  const int kinds = static_cast<int>(encoding.kinds().size());
  Tables out;
  for (int cell = 0; cell < game.cells(); ++cell) {
    out["empty_features"].push_back(encoding.empty_feature(cell));
    for (int side = 0; side < kSides; ++side) add_side_tables(game, encoding, cell, side, out);
  }
  for (int kind = 0; kind < kinds; ++kind) {
    for (int owner = 0; owner < 2; ++owner) {
      out["hand_features"].push_back(encoding.hand_feature(owner, kind));
    }
    for (int cell = 0; cell < game.cells(); ++cell) {
      out["stone_outputs"].push_back(encoding.stone_output(cell, encoding.group_of(kind)));
    }
  }
  // By a stone's arrows as the digits of a number, with north the highest.
  const int base = encoding.most_arrows() + 1;
  for (int n = 0; n < base * base * base * base; ++n) {
    const Stone stone(n / base / base / base, n / base / base % base, n / base % base, n % base);
    out["kinds"].push_back(std::max(0, encoding.kind_of(stone)));
  }
  for (int ply = 0; ply <= game.length(); ++ply) {
    out["ply_features"].push_back(encoding.ply_feature(ply));
  }
  for (int margin = -encoding.widest_margin(); margin <= encoding.widest_margin(); ++margin) {
    out["margin_features"].push_back(encoding.margin_feature(margin));
  }
  for (int captures = -encoding.most_captures_to_come();
       captures <= encoding.most_captures_to_come(); ++captures) {
    out["flip_outputs"].push_back(encoding.value_output(captures));
  }
  return out;
}

py::dict arrays_of(const Weights& weights) {
  py::dict converted;
  for (const auto& [name, array] : weights.arrays) {
    converted[name.c_str()] = py::array_t<float>(array.shape, array.values.data());
  }
  return converted;
}

void export_bot(const Weights& weights, const Game& game, bool as_c, const std::string& path) {
  if (as_c) {
    export_c(weights, game, path);
  } else {
    export_onnx(weights, game, path);
  }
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
      .def("encoding", encoding_tables)
      .def("export", export_bot, py::call_guard<py::gil_scoped_release>())
      .def("player", [](const Weights& self, const SharedGame& game, int simulations) {
        return handle_of(game, bot_player(self, *game, simulations));
      });
}

}  // namespace boxilies::python
