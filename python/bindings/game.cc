#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/presets.h"
#include "env/vector/observation.h"
#include "env/vector/rearrangement.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

SharedGame game_from_json(const std::string& json) {
  return std::make_shared<Game>(parse_game(json, "the game"));
}

SharedGame load(const py::object& source) {
  if (py::isinstance<Game>(source)) return source.cast<SharedGame>();
  if (py::hasattr(source, "keys")) {
    return game_from_json(call(helper("_arguments", "to_json"), source).cast<std::string>());
  }
  const py::object path = call(py::module_::import("os").attr("fsencode"), source);
  return std::make_shared<Game>(load_game(path.cast<std::string>()));
}

Position new_state(const SharedGame& game, const py::object& text, const py::object& seed) {
  Random random(call(helper("_arguments", "to_seed"), seed).cast<std::uint64_t>());
  DealOptions deal = {.fresh = game->start(random).deal};
  if (!seed.is_none()) deal.asked = deal.fresh;
  return {parse_position(*game, utf8_of("moves", text), deal), game};
}

py::dict observation_layout(const Game& game) {
  const ObservationLayout at(game);
  py::dict parts;
  const auto add = [&](const char* name, int start, int end) {
    parts[name] = py::slice(py::int_(start), py::int_(end), py::none());
  };
  add("arrows", at.arrows, at.mine);
  add("mine", at.mine, at.theirs);
  add("theirs", at.theirs, at.empty);
  add("empty", at.empty, at.my_arrows);
  add("my_arrows", at.my_arrows, at.their_arrows);
  add("their_arrows", at.their_arrows, at.my_hand);
  add("my_hand", at.my_hand, at.their_hand);
  add("their_hand", at.their_hand, at.seat);
  add("seat", at.seat, at.size);
  return parts;
}

std::string json_of(const Game& game) { return game_to_json(game.spec()); }

}  // namespace

void bind_game(py::module_& module) {
  py::class_<Game, SharedGame> game(module, "Game", py::is_final(),
                                    "A board, its stones and its rules. Immutable.");
  game.attr("__module__") = "boxilies";
  game.def_static("load", load, py::arg("source") = "standard",
                  "From a preset's name, a path, or a dict with a game file's keys.")
      .def_static("presets", [] { return preset_names(PresetKind::kGame); })
      .def("new_state", new_state, py::arg("moves") = "", py::kw_only(),
           py::arg("seed") = py::none(),
           "The position of a State's `text`, or after `moves`. A game that deals its stones takes "
           "them from the text or from `seed`, and for the start else at random.")
      .def_property_readonly("rows", &Game::rows)
      .def_property_readonly("columns", &Game::columns)
      .def_property_readonly("slots", &Game::slots, "The size of the larger hand.")
      .def_property_readonly("length", &Game::length, "The number of moves in every game.")
      .def_property_readonly("action_count", &Game::action_count)
      .def_property_readonly("observation_size",
                             [](const Game& self) { return ObservationLayout(self).size; })
      .def_property_readonly("observation_layout", observation_layout,
                             "The slice of the observation that holds each part.")
      .def(
          "planes",
          [](py::handle self, py::handle observations) {
            return call(helper("_rearranging", "planes"), self, observations);
          },
          py::arg("observations"), "As [batch, channels, rows, columns], of an array or a tensor.")
      .def_property_readonly(
          "symmetries",
          [](py::handle self) { return call(helper("_rearranging", "symmetries"), self); },
          "The ways to turn and flip observations and actions, the identity first.")
      .def("to_json", json_of, "The game file, as one line.")
      .def(
          "__eq__", [](const Game& a, const Game& b) { return a.spec() == b.spec(); },
          py::is_operator())
      .def("__hash__", [](const Game& self) { return py::hash(py::str(json_of(self))); })
      .def("__repr__", [](const Game& self) { return "Game.load(" + json_of(self) + ")"; })
      .def("__reduce__", [](const Game& self) {
        return py::make_tuple(helper("_arguments", "game_from_json"),
                              py::make_tuple(json_of(self)));
      });
  module.def("game_from_json", game_from_json);
  module.def("is_game_or_deal_of", is_game_or_deal_of);
  module.def("plane_sources", plane_sources);
  module.def("symmetry_sources", [](const Game& of) {
    std::vector<std::pair<Sources, Sources>> pairs;
    for (const auto& [observation, actions] : array_symmetries(of)) {
      pairs.emplace_back(observation, actions);
    }
    return pairs;
  });
}

}  // namespace boxilies::python
