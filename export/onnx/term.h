#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "export/onnx/graph.h"

namespace boxilies {

// A tensor of a Graph, so that arithmetic reads as such. Shapes are given without the batch.
struct Term {
  using Sizes = std::vector<std::int64_t>;

  Graph* graph = nullptr;
  Graph::Name name;

  Term apply(const char* operation, const Sizes& sizes = {}) const {
    return {graph, graph->apply(operation, {name}, sizes)};
  }
  Term with(const char* operation, const Term& other) const {
    return {graph, graph->apply(operation, {name, other.name})};
  }
  Term constant(Graph::Table values, const Sizes& sizes) const {
    return Term{graph, graph->table(std::move(values))}.apply("Constant", sizes);
  }
  Term number(int value) const { return constant({value}, {1}); }

  // For arithmetic after Whole, which is exact where a float of 16 bits would round.
  Term wholes(Graph::Table values) const { return {graph, graph->table(std::move(values))}; }

  Term operator+(const Term& other) const { return with("Add", other); }
  Term operator-(const Term& other) const { return with("Sub", other); }
  Term operator*(const Term& other) const { return with("Mul", other); }
  Term operator/(const Term& other) const { return with("Div", other); }
  Term operator+(int value) const { return *this + number(value); }
  Term operator*(int value) const { return *this * number(value); }
  Term at_most(int value) const { return with("Min", number(value)); }
  Term at_least(int value) const { return with("Max", number(value)); }
  Term relu() const { return apply("Relu"); }
  // Whole numbers stand for truth: 1 where this is above 0, and 1 where it is 0.
  Term positive() const { return relu().apply("Sign"); }
  Term is_zero() const { return number(1) - positive(); }

  Term as(const Sizes& sizes) const { return apply("Reshape", sizes); }
  Term sum(int axis) const { return apply("Sum", {axis}); }
  Term largest(int axis) const { return apply("Largest", {axis}); }
  Term slice(int first, int size) const { return apply("Slice", {first, first + size}); }
  // Entries of axis 1, which `index` gives for each of `size` places.
  Term take(int size, const std::function<int(int)>& index) const {
    return with("Columns", {graph, graph->table(tabulated(size, index))});
  }
  Term rows_of(const Graph::Name& table) const {
    return Term{graph, table}.with("Gather", apply("Whole"));
  }
  Term through(const std::string& layer) const { return Term{graph, layer}.with("Linear", relu()); }

  static Graph::Table tabulated(int size, const std::function<int(int)>& entry) {
    Graph::Table table(size);
    for (int i = 0; i < size; ++i) table[i] = entry(i);
    return table;
  }
};

// A function of whole numbers from 0 to below their bounds, as a table that C++ fills. So the
// graph can't disagree with it.
template <std::size_t kCount, typename Function>
Term lookup(const Function& function, const std::array<Term, kCount>& arguments,
            const std::array<int, kCount>& bounds) {
  Term index = arguments[0].apply("Whole");
  int size = bounds[0];
  for (std::size_t i = 1; i < kCount; ++i) {
    index = index * index.wholes({bounds[i]}) + arguments[i].apply("Whole");
    size *= bounds[i];
  }
  const Graph::Table table = Term::tabulated(size, [&](int entry) {
    std::array<int, kCount> values{};
    for (std::size_t i = kCount; i-- > 0; entry /= bounds[i]) values[i] = entry % bounds[i];
    return std::apply(function, values);
  });
  return index.wholes(table).with("Gather", index).apply("Float");
}

}  // namespace boxilies
