#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/player.h"
#include "env/game/sets/games.h"
#include "python/bindings/interpreter.h"

// The module boxilies._core. Game and State are public as they are; the package wraps the rest.
namespace boxilies::python {

using SharedGame = std::shared_ptr<Game>;

// Python never changes a game, but pybind11 holds no const one.
inline SharedGame shared(const std::shared_ptr<const Game>& game) {
  return std::const_pointer_cast<Game>(game);
}

// A Game or a Games.
using GamesArgument = std::variant<SharedGame, Games>;
Games games_of(const GamesArgument& given);
GamesArgument argument_of(const Games& games);
// From what Game.load takes.
SharedGame load_one_game(const py::object& source);

// Python's State, which always has its game.
struct Position : Line {
  Position(Line line, std::shared_ptr<const Game> own) : Line(std::move(line)) {
    game = std::move(own);
  }
};

struct PlayerHandle {
  PlayerHandle(Games played, PlayerFactory factory, bool is_own)
      : games(std::move(played)), make(std::move(factory)), is_built_in(is_own) {}

  Games games;
  PlayerFactory make;
  bool is_built_in;  // Not a function or an engine, whose moves may depend on anything.
  std::unique_ptr<Player> player;  // Made for the first move, and kept for what it learns.
  std::atomic<bool> busy;
};

// Raises TypeError or ValueError, with `name`, unless it is a str of whole characters.
inline std::string utf8_of(const char* name, py::handle text) {
  return call(helper("_arguments", "to_text"), name, text).cast<std::string>();
}

std::vector<std::uint64_t> derived_seeds(std::uint64_t seed, std::size_t count);

// Throws InputError, with the index, unless each is an unfinished position that fits.
std::vector<Line> unfinished_lines(const Games& games, const std::vector<Position>& positions);

// `action` is a number or a move's text. Throws unless it is legal.
Move legal_move(const Game& game, const State& state, py::handle action);

// The arrays (observations, masks).
py::tuple observe(const Frame& frame, std::span<const Line> lines);

template <typename T>
std::span<T> span_of(py::array array) {
  return {static_cast<T*>(array.mutable_data()), array.nbytes() / sizeof(T)};
}

// NumPy's own copy would let go of the GIL. There may be more values than the shape takes.
template <typename Element, typename Stored>
py::array_t<Element> array_of(const std::vector<Stored>& values,
                              const std::vector<std::int64_t>& shape) {
  static_assert(sizeof(Element) == sizeof(Stored));
  py::array_t<Element> array(shape);
  std::copy_n(reinterpret_cast<const char*>(values.data()), array.nbytes(),
              reinterpret_cast<char*>(array.mutable_data()));
  return array;
}

// Between these and a dict by name, of float32 arrays or of (type, shape, bytes).
py::dict dict_of(const Arrays& arrays);
Arrays arrays_of(py::handle dict);

void bind_game(py::module_& module);
void bind_state(py::module_& module);
void bind_games(py::module_& module);
void bind_views(py::module_& module);
void bind_players(py::module_& module);
void bind_network(py::module_& module);
void bind_environment(py::module_& module);
void bind_search(py::module_& module);
void bind_batch(py::module_& module);
void bind_judging(py::module_& module);
void bind_truth(py::module_& module);
void bind_training(py::module_& module);
void bind_named_models(py::module_& module);

}  // namespace boxilies::python
