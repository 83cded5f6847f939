#include "export/onnx/graph.h"

namespace boxilies {

#define BOXILIES_DECLARE(name)                             \
  namespace name {                                         \
  Graph graph(const Weights& weights, const Games& games); \
  }
BOXILIES_ARCHITECTURES(BOXILIES_DECLARE)
#undef BOXILIES_DECLARE

Graph graph_of(const Weights& weights, const Games& games) {
#define BOXILIES_GRAPH(name) {#name, name::graph},
  static const std::map<std::string, decltype(&graph_of)> graphs = {
      BOXILIES_ARCHITECTURES(BOXILIES_GRAPH)};
  return graphs.at(weights.shape.architecture)(weights, games);
}

Graph::Name Graph::apply(std::string operation, std::vector<Name> inputs,
                         std::vector<std::int64_t> sizes) {
  const Name output = operation + "_" + std::to_string(nodes.size());
  nodes.push_back({std::move(operation), std::move(inputs), std::move(sizes), output});
  return output;
}

Graph::Name Graph::table(Table values) {
  for (const auto& [name, known] : tables) {
    if (known == values) return name;
  }
  return tables.emplace("table_" + std::to_string(tables.size()), std::move(values)).first->first;
}

void Lookups::add(const LinearForm& form, const std::function<int(int)>& function) {
  Graph::Table table;
  for (int value = form.least; value <= form.most; ++value) table.push_back(function(value));
  const auto [start, is_new] = start_of_.try_emplace(table, tables_.size());
  if (is_new) tables_.insert(tables_.end(), table.begin(), table.end());
  offsets_.push_back(start->second + form.constant - form.least);
  columns_.push_back(column_of_.try_emplace(form.weights, column_of_.size()).first->second);
}

void Lookups::add_constant(int value) {
  add({}, [=](int) { return value; });
}

Graph::Name Lookups::emit(Graph& graph) const {
  Graph::Table entries;
  Graph::Table columns;
  Graph::Table weights;
  for (const auto& [form, column] : column_of_) {
    for (const auto& [entry, weight] : form) {
      entries.push_back(entry);
      columns.push_back(column);
      weights.push_back(weight);
    }
  }
  const Graph::Name sums = graph.apply(
      "Sums", {"observation", graph.table(entries), graph.table(columns), graph.table(weights)},
      {std::ssize(column_of_)});
  const Graph::Name each = graph.apply("Columns", {sums, graph.table(columns_)});
  return graph.apply("Gather",
                     {graph.table(tables_), graph.apply("Add", {each, graph.table(offsets_)})});
}

}  // namespace boxilies
