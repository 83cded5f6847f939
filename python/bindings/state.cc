#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/game/rules.h"
#include "env/io/drawing.h"
#include "env/io/position_json.h"
#include "env/vector/observation.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

Move move_in_range(const Game& game, py::handle action) {
  const py::object number =
      call(helper("_arguments", "to_integer"), "an action", action, 0, game.action_count() - 1);
  return game.move_of(number.cast<int>());
}

std::vector<int> legal_actions(const Position& self) {
  std::vector<int> actions;
  for (const Move move : legal_moves(*self.game, self.state)) {
    actions.push_back(self.game->action_of(move));
  }
  return actions;
}

std::string moves_text(const Position& self) {
  if (self.first_ply() == 0) return format_moves(*self.game, self.moves);
  throw InputError(
      "this state came without its first moves, from a set-up or from a VectorEnv with copy=False "
      "and no opponent; its `text` names it");
}

// `part` is a function of _table.py.
py::object part_of_table(const Position& self, const char* part) {
  return call(helper("_table", part), position_json(*self.game, {.state = self.state}).dump());
}

std::vector<int> captures(const Position& self, py::handle action) {
  return members_json(
      captured_by(*self.game, self.state, legal_move(*self.game, self.state, action)));
}

Frame frame_for(const Position& self, const Games* games) try {
  if (games == nullptr) return Frame::of(*self.game);
  check_fits(*self.game, *games);
  return games->frame();
} catch (const InputError& error) {
  throw InputError("the state " + error.cause);
}

py::array_t<std::int8_t> observation(const Position& self, std::optional<int> seat,
                                     const Games* games) {
  const Frame frame = frame_for(self, games);
  if (seat && *seat != 0 && *seat != 1) throw InputError("a seat is 0 or 1");
  State view = self.state;
  if (seat && *seat != view.seat()) {
    std::swap(view.mine, view.theirs);
    std::swap(view.my_hand, view.their_hand);
    ++view.ply;
  }
  auto out = py::array_t<std::int8_t>(ObservationLayout(frame).size);
  write_observation(frame, *self.game, view, span_of<std::int8_t>(out));
  return out;
}

py::array_t<bool> action_mask(const Position& self, const Games* games) {
  const Frame frame = frame_for(self, games);
  auto out = py::array_t<bool>(frame.action_count());
  write_action_mask(frame, *self.game, self.state, span_of<std::uint8_t>(out));
  return out;
}

py::bytes bytes_of(const Position& self) {
  return {reinterpret_cast<const char*>(&self.state), self.game->state_bytes()};
}

// The state's bytes, then its moves as text.
Position state_from_bytes(const SharedGame& game, const std::string& bytes) {
  State state;
  const bool fits = bytes.size() >= game->state_bytes();
  if (fits) std::memcpy(static_cast<void*>(&state), bytes.data(), game->state_bytes());
  if (!fits || !is_consistent(*game, state)) throw InputError("the state is damaged");
  return {with_history(*game, state, bytes.substr(game->state_bytes())), game};
}

bool same_game(const Game& a, const Game& b) { return &a == &b || a.spec() == b.spec(); }

}  // namespace

Move legal_move(const Game& game, const State& state, py::handle action) {
  if (py::isinstance<py::str>(action)) return parse_move(game, state, utf8_of("a move", action));
  const Move move = move_in_range(game, action);
  if (is_legal(game, state, move)) return move;
  // Reading the move as text finds the cause, unless it is a turn that repeats a smaller one.
  const std::string text = format_move(game, move);
  const Move meant = parse_move(game, state, text);
  throw InputError(fmt::format("action {} ({}) is masked: it shows the same arrows as action {}",
                               game.action_of(move), text, game.action_of(meant)));
}

std::vector<Line> unfinished_lines(const Games& games, const std::vector<Position>& positions) {
  std::vector<Line> lines;
  for (const Position& position : positions) {
    try {
      check_fits(*position.game, games);
    } catch (const InputError& error) {
      throw InputError(fmt::format("state {} {}", lines.size(), error.cause));
    }
    if (position.state.is_over()) {
      throw InputError(fmt::format("state {}: the game is over", lines.size()));
    }
    lines.emplace_back(static_cast<const Line&>(position));
  }
  return lines;
}

void bind_state(py::module_& module) {
  using Self = const Position&;
  py::class_<Position> state(module, "State", py::is_final(),
                             "A position. Immutable, hashable and picklable.");
  state.attr("__module__") = "boxilies";
  state.def_property_readonly("game", [](Self self) { return shared(self.game); })
      .def_property_readonly("is_over", [](Self self) { return self.state.is_over(); })
      .def_property_readonly(
          "ply", [](Self self) { return self.state.ply; }, "The number of moves played.")
      .def_property_readonly(
          "seat", [](Self self) { return self.state.seat(); },
          "The player to move, also once the game is over: 0 for the one who started, else 1.")
      .def_property_readonly(
          "margin", [](Self self) { return margin(*self.game, self.state); },
          "The stones of the player to move minus the opponent's.")
      .def_property_readonly("moves", moves_text, "Its moves from the empty board.")
      .def_property_readonly(
          "text", [](Self self) { return format_position(*self.game, self); },
          "The line that names it within its game: the deal, any set-up, and the moves.")
      .def_property_readonly(
          "board", [](Self self) { return part_of_table(self, "board_of"); },
          "Its cells row by row from a1, holes included.")
      .def_property_readonly(
          "hands", [](Self self) { return part_of_table(self, "hands_of"); },
          "Each seat's stones, by slot.")
      .def("captures", captures, py::arg("action"), "The cells that a legal move would capture.")
      .def("legal_actions", legal_actions)
      .def("action_mask", action_mask, py::kw_only(), py::arg("games") = py::none(),
           "In its own game, or in the frame of `games`.")
      .def("observation", observation, py::arg("seat") = py::none(), py::kw_only(),
           py::arg("games") = py::none(),
           "From the side of `seat`, by default the player to move. `games` gives it a frame.")
      .def(
          "play",
          [](Self self, py::handle action) {
            const Move move = legal_move(*self.game, self.state, action);
            return Position{extended(*self.game, static_cast<const Line&>(self), move), self.game};
          },
          py::arg("action"), "The position after an action's number or a move such as '3@b2r90'.")
      .def(
          "format_action",
          [](Self self, py::handle action) {
            return format_move(*self.game, move_in_range(*self.game, action));
          },
          py::arg("action"))
      .def(
          "parse_move",
          [](Self self, py::handle text) {
            return self.game->action_of(
                parse_move(*self.game, self.state, utf8_of("a move", text)));
          },
          py::arg("text"), "The action of a legal move.")
      .def(
          "__eq__",
          [](Self a, Self b) { return a.state == b.state && same_game(*a.game, *b.game); },
          py::is_operator())
      .def("__hash__", [](Self self) { return py::hash(bytes_of(self)); })
      .def("__str__", [](Self self) { return draw_position(*self.game, self.state); })
      .def("__repr__",
           [](Self self) {
             return fmt::format("<State after {} of {} moves, margin {:+}>", self.state.ply,
                                self.game->length(), margin(*self.game, self.state));
           })
      .def("_repr_svg_", [](py::handle self) { return call(helper("_pictures", "to_svg"), self); })
      .def("__reduce__", [](Self self) {
        return py::make_tuple(
            helper("_arguments", "state_from_bytes"),
            py::make_tuple(shared(self.game),
                           bytes_of(self) + py::bytes(history_of(*self.game, self))));
      });
  module.def("state_from_bytes", state_from_bytes, py::arg("game").none(false), py::arg("bytes"));
}

}  // namespace boxilies::python
