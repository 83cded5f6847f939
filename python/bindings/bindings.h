#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/player.h"
#include "env/game/game.h"

// The module boxilies._core. Game and State are public as they are; the package wraps the rest.
namespace boxilies::python {
namespace py = pybind11;

using SharedGame = std::shared_ptr<Game>;

// Python's State, which knows its game and its moves.
struct Position : Line {
  SharedGame game;
};

struct PlayerHandle {
  PlayerHandle(SharedGame played, PlayerFactory factory, bool is_own)
      : game(std::move(played)), make(std::move(factory)), is_built_in(is_own) {}

  SharedGame game;
  PlayerFactory make;
  bool is_built_in;  // Not a function or an engine, whose moves may depend on anything.
  std::unique_ptr<Player> player;  // Made for the first move, and kept for what it learns.
  std::atomic<bool> busy;
};

// Releases the GIL for work on an object that one thread may use at a time.
class ExclusiveWork {
 public:
  explicit ExclusiveWork(std::atomic<bool>& busy) : busy_(busy) {
    if (busy.exchange(true)) throw std::runtime_error("this object is in use by another call");
  }
  ~ExclusiveWork() { busy_ = false; }

 private:
  std::atomic<bool>& busy_;
  py::gil_scoped_release released_;
};

template <typename Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

// A Python object that C++ may copy and drop without the GIL.
std::shared_ptr<py::object> share(py::object object);

// The CancelCheck of every call: throws KeyboardInterrupt after Ctrl-C. It needs no GIL.
void check_interrupt();

std::vector<std::uint64_t> derived_seeds(std::uint64_t seed, std::size_t count);

// Throws InputError, with the index, unless each is an unfinished position of `game`.
std::vector<Line> unfinished_lines(const Game& game, const std::vector<Position>& positions);

// `action` is a number or a move's text. Throws unless it is legal.
Move legal_move(const Game& game, const State& state, py::handle action);

// The arrays (observations, masks).
py::tuple observe(const Game& game, std::span<const State> states);

template <typename T>
std::span<T> span_of(py::array array) {
  return {static_cast<T*>(array.mutable_data()), array.nbytes() / sizeof(T)};
}

void bind_game(py::module_& module);
void bind_state(py::module_& module);
void bind_players(py::module_& module);
void bind_network(py::module_& module);
void bind_environment(py::module_& module);
void bind_search(py::module_& module);
void bind_judging(py::module_& module);
void bind_training(py::module_& module);

}  // namespace boxilies::python
