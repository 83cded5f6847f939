#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/presets.h"
#include "python/bindings/frame.h"

namespace boxilies::python {
namespace {

SharedGame game_from_json(const std::string& json) {
  return std::make_shared<Game>(parse_game(json, "the game"));
}

Position new_state(const SharedGame& game, const py::object& text, const py::object& seed) {
  Random random(call(helper("_arguments", "to_seed"), seed).cast<std::uint64_t>());
  DealOptions deal = {.fresh = game->start(random).deal};
  if (!seed.is_none()) deal.asked = deal.fresh;
  return {parse_position(*game, utf8_of("moves", text), deal), game};
}

std::string json_of(const Game& game) { return game_to_json(game.spec()); }

}  // namespace

SharedGame load_one_game(const py::object& source) {
  if (py::isinstance<Game>(source)) return source.cast<SharedGame>();
  if (py::isinstance<Games>(source)) {
    throw InputError("this is a set of games, and here one game is needed; draw() gives one");
  }
  if (py::hasattr(source, "keys")) {
    return game_from_json(call(helper("_arguments", "to_json"), source).cast<std::string>());
  }
  const py::object path = call(py::module_::import("os").attr("fsencode"), source);
  return std::make_shared<Game>(load_game(path.cast<std::string>()));
}

void bind_game(py::module_& module) {
  py::class_<Game, SharedGame> game(module, "Game", py::is_final(),
                                    "A board, its stones and its rules. Immutable.");
  game.attr("__module__") = "boxilies";
  bind_frame(game);
  game.def_static("load", load_one_game, py::arg("source") = "standard",
                  "From a preset's name, a path, or a dict with a game file's keys.")
      .def_static("presets", [] { return preset_names(PresetKind::kGame); })
      .def("new_state", new_state, py::arg("moves") = "", py::kw_only(),
           py::arg("seed") = py::none(),
           "The position of a State's `text`, or after `moves`. A game that deals its stones takes "
           "them from the text or from `seed`, and for the start else at random.")
      .def_property_readonly("length", &Game::length, "The number of moves in every game.")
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
}

}  // namespace boxilies::python
