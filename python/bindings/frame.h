#pragma once

#include <functional>
#include <type_traits>

#include "env/vector/observation.h"
#include "env/vector/rearrangement.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {

py::dict observation_layout(const Frame& frame);

// What a Game and a Games both tell of their arrays.
template <typename Type, typename... Options>
void bind_frame(py::class_<Type, Options...>& type) {
  const auto define = [&](const char* name, auto of_frame, const char* about = "") {
    const auto get = [of_frame](const Type& self) {
      if constexpr (std::is_same_v<Type, Game>) {
        return std::invoke(of_frame, Frame::of(self));
      } else {
        return std::invoke(of_frame, self.frame());
      }
    };
    type.def_property_readonly(name, get, about);
  };
  define("rows", &Frame::rows);
  define("columns", &Frame::columns);
  define("slots", &Frame::slots, "The size of the largest hand.");
  define("action_count", &Frame::action_count);
  define("observation_size", [](const Frame& frame) { return ObservationLayout(frame).size; });
  define("observation_layout", observation_layout,
         "The slice of the observation that holds each part.");
  define(
      "token_features", [](const Frame&) { return py::tuple(py::cast(kTokenFeatures)); },
      "The names of the last axis of tokens().");

  const auto in_python = [](const char* name) {
    return [name](py::handle self) { return call(helper("_rearranging", name), self); };
  };
  const auto view = [](const char* name) {
    return [name](py::handle self, py::handle observations) {
      return call(helper("_rearranging", name), self, observations);
    };
  };
  type.def("planes", view("planes"), py::arg("observations"),
           "As [batch, channels, rows, columns], of an array or a tensor.")
      .def("state_of", view("state_of"), py::arg("observations"),
           "A State that gives this observation, or a list for a batch.")
      .def("tokens", view("tokens"), py::arg("observations"),
           "As [batch, cells + 2 * slots, features]: each cell, then the mover's hand, then the "
           "other.")
      .def_property_readonly(
          "neighbours", in_python("neighbours"),
          "[cells, 4]: the cell to the north, east, south and west of each, or -1.")
      .def_property_readonly(
          "symmetries", in_python("symmetries"),
          "The ways to turn and flip observations and actions, the identity first.");
}

}  // namespace boxilies::python
