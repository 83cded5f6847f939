#include "agents/export/onnx_lookups.h"

namespace boxilies::onnx {

void Lookups::add(const Reading& reading, const std::function<int(int)>& function) {
  std::vector<std::int32_t> table;
  for (int value = reading.least; value <= reading.most; ++value) table.push_back(function(value));
  const auto [start, is_new] = start_of_.try_emplace(table, tables_.size());
  if (is_new) tables_.insert(tables_.end(), table.begin(), table.end());
  offsets_.push_back(start->second + reading.constant - reading.least);
  columns_.push_back(column_of_.try_emplace(reading.weights, column_of_.size()).first->second);
}

void Lookups::add_constant(int value) {
  add({}, [=](int) { return value; });
}

Name Lookups::emit(Graph& graph, const Name& observation, int entries) const {
  const std::int64_t width = std::ssize(column_of_);
  std::vector<float> matrix(entries * width);
  for (const auto& [weights, column] : column_of_) {
    for (const auto& [entry, weight] : weights) {
      matrix[entry * width + column] = static_cast<float>(weight);
    }
  }
  // The sums stay far below 2^24, so floats hold them exactly.
  const Name sums = graph.cast(
      graph.apply("MatMul", {observation, graph.floats({entries, width}, matrix)}), Type::kInt32);
  const Shape size = {std::ssize(columns_)};
  const Name each = graph.apply("Gather", {sums, graph.indices(size, columns_)}, {{"axis", 1}});
  return graph.apply("Gather", {graph.indices({std::ssize(tables_)}, tables_),
                                graph.apply("Add", {each, graph.indices(size, offsets_)})});
}

}  // namespace boxilies::onnx
