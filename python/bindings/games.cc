#include "env/io/game_file.h"
#include "env/io/games_file.h"
#include "env/vector/observed_state.h"
#include "python/bindings/frame.h"

namespace boxilies::python {
namespace {

std::string json_text(py::handle value) {
  return call(helper("_arguments", "to_json"), value).cast<std::string>();
}

bool is_list(py::handle value) {
  return py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value);
}

// The set or the one game that a caller names.
Games named_games(const py::object& source) {
  if (py::isinstance<Games>(source)) return source.cast<Games>();
  if (py::isinstance<Game>(source)) return Games(source.cast<SharedGame>());
  if (py::hasattr(source, "keys")) return read_games(parse_document(json_text(source), "the game"));
  if (!is_list(source)) {
    return load_games(call(py::module_::import("os").attr("fsencode"), source).cast<std::string>());
  }
  GamesSpec spec;
  for (const py::handle item : source) {
    spec.list.push_back(load_one_game(py::reinterpret_borrow<py::object>(item)));
  }
  return Games(spec);
}

std::vector<Games> excluded_sets(const py::object& source) {
  if (!is_list(source)) return as_excluded({named_games(source)});
  std::vector<Games> given;
  for (const py::handle item : source) {
    given.push_back(named_games(py::reinterpret_borrow<py::object>(item)));
  }
  return as_excluded(given);
}

// Games and sets don't pass through a document, whose size is limited.
Games make_games(const py::object& source, const py::object& exclude, const py::kwargs& keys) {
  GamesSpec spec = source.is_none() ? GamesSpec{GameDistribution()} : named_games(source).spec();
  if (!exclude.is_none()) {
    std::ranges::copy(excluded_sets(exclude), std::back_inserter(spec.excluded));
  }
  py::dict given;
  for (const auto& [key, value] : keys) {
    if (!value.is_none()) given[key] = value;
  }
  Node settings = parse_document(json_text(given), "Games");
  for (Node& entry : settings.items) entry.line = 0;
  settings.line = 0;
  return without_gil([&] { return games_with(spec, settings); });
}

// The arguments of Games() that make it again.
py::dict arguments_of(const Games& games) {
  const GamesSpec& spec = games.spec();
  py::dict arguments;
  py::list list;
  for (const auto& game : spec.list) list.append(shared(game));
  if (!spec.list.empty()) arguments["games"] = list;
  const py::dict settings =
      call(py::module_::import("json").attr("loads"), games_settings_json(spec));
  for (const auto& [key, value] : settings) arguments[key] = value;
  if (!spec.excluded.empty()) {
    arguments["exclude"] = py::cast(spec.excluded, py::return_value_policy::copy);
  }
  return arguments;
}

std::string representation(const Games& games) {
  std::string text;
  for (const auto& [key, value] : arguments_of(games)) {
    text += (text.empty() ? "" : ", ") + key.cast<std::string>() + "=" +
            py::repr(value).cast<std::string>();
  }
  return "Games(" + text + ")";
}

SharedGame game_numbered(const Games& games, py::handle number) {
  const auto index =
      call(helper("_arguments", "to_integer"), "a game's number", number, INT64_MIN, INT64_MAX)
          .cast<Games::Number>();
  if (index < 0 || index > (games.size() ? *games.size() - 1 : INT64_MAX)) {
    throw py::index_error("this set has no game " + std::to_string(index));
  }
  return shared(games[index]);
}

SharedGame draw(const Games& games, const py::object& seed) {
  const auto number = call(helper("_arguments", "to_seed"), seed).cast<std::uint64_t>();
  Random random(number);
  return shared(games.size() ? games.draw(random) : games[static_cast<Games::Number>(number)]);
}

int to_frame(const Games& games, const Position& position, py::handle action) {
  const Line line = unfinished_lines(games, {position}).front();
  return games.frame().action_of(*line.game, legal_move(*line.game, line.state, action));
}

int from_frame(const Games& games, const Position& position, py::handle action) {
  const Line line = unfinished_lines(games, {position}).front();
  const int number = call(helper("_arguments", "to_integer"), "an action", action, 0,
                          games.frame().action_count() - 1)
                         .cast<int>();
  const std::optional<Move> move = games.frame().move_of(*line.game, number);
  if (!move) {
    throw InputError("action " + std::to_string(number) + " is beyond this game's board or hand");
  }
  return line.game->action_of(*move);
}

constexpr const char* kAbout = R"(A set of games, and the frame that holds each of them. Immutable.

Without `games` they are drawn without end, by the keys of `game: any` such as max_side. `count`
keeps only the first so many, and `seed` gives them another order. A list of games may have `weights`.
`exclude` leaves out a game, a set or a list of those, up to symmetry and the order of the stones.
`rows`, `columns` and `slots` widen the frame.)";

}  // namespace

Games games_of(const GamesArgument& given) {
  const auto* const one = std::get_if<SharedGame>(&given);
  return one != nullptr ? Games(*one) : std::get<Games>(given);
}

GamesArgument argument_of(const Games& games) {
  return games.is_one() ? GamesArgument(shared(games[0])) : GamesArgument(games);
}

void bind_games(py::module_& module) {
  py::class_<Games> games(module, "Games", py::is_final(), kAbout);
  games.attr("__module__") = "boxilies";
  bind_frame(games);
  games
      .def(py::init(&make_games), py::arg("games") = py::none(), py::kw_only(),
           py::arg("exclude") = py::none())
      .def("draw", draw, py::arg("seed") = py::none(),
           "One of its games. Without end, that is game number `seed`.")
      .def_property_readonly("count", &Games::size,
                             "How many games are numbered. None if there is no end.")
      .def_property_readonly(
          "unseen", &Games::unseen,
          "With a count: the rest of the distribution, in the same frame. Else None.")
      .def("__getitem__", game_numbered)
      .def("__contains__",
           [](const Games& self, const py::object& game) {
             return self.contains(*load_one_game(game));
           })
      .def("to_frame", to_frame, py::arg("state"), py::arg("action"),
           "The frame's action for a legal move of the state's own game.")
      .def("from_frame", from_frame, py::arg("state"), py::arg("action"),
           "The action of the state's own game for one of the frame.")
      .def("to_json", games_to_json, "As `game` of a config, in one line.")
      .def("__eq__", &Games::operator==, py::is_operator())
      .def("__hash__",
           [](const Games& self) {
             return py::hash(
                 py::make_tuple(self.frame().action_count(), self.size(), self.spec().seed));
           })
      .def("__repr__", representation)
      .def("__reduce__", [](const Games& self) {
        return py::make_tuple(helper("_arguments", "games_from_arguments"),
                              py::make_tuple(arguments_of(self)));
      });
  module.attr("games_keys") = games_keys();
  module.def("observed_position", [](const GamesArgument& played, const py::array& observation) {
    const Line line =
        observed_position(games_of(played), {static_cast<const std::int8_t*>(observation.data()),
                                             static_cast<std::size_t>(observation.size())});
    return Position(line, line.game);
  });
  module.def("game_or_set", [](const py::object& source) {
    return py::isinstance<Games>(source) ? source : py::cast(argument_of(named_games(source)));
  });
  module.def("in_frame_of", [](const GamesArgument& played, const Games& other) {
    return games_of(played).in(other.frame());
  });
}

}  // namespace boxilies::python
